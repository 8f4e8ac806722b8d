// To be written.

export default () => "specimens";

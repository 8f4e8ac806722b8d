// To be written.

export default () => "open";

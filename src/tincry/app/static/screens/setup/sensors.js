// To be written.

export default () => "sensors";

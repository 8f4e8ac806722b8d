// To be written.

export default () => "teach";

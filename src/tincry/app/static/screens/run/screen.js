// To be written.

export default () => "run";

// To be written.

export default () => "settings";

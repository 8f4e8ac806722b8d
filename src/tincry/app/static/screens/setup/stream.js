// To be written.

export default () => "stream";

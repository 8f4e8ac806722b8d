// To be written.

export default () => "publish";

// To be written.

export default () => "explore";

// To be written.

export default () => "watch";

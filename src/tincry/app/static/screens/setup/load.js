// To be written.

export default () => "load";

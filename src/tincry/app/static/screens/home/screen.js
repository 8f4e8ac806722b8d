// To be written.

export default () => "home";

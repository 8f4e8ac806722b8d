// The server's sentences as the app's user needs them.

export const Worded = ({ text }) => text;

"""What each screen may ask. A module's `ANSWERS` are functions of the desk and a question, at `api/MODULE/FUNCTION`."""

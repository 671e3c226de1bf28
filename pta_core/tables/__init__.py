"""People's spreadsheets as tidy, typed rows."""

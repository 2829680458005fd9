"""One reader of imports for each language. They scan text: old commits may not even parse."""

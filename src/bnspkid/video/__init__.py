"""From a video's frames to lines of text with their times and places."""

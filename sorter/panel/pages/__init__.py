"""One module for each subject. A GET shows a page; a POST makes one call to the station."""

"""Support for the views: request hooks, error handlers, assets and rendering."""

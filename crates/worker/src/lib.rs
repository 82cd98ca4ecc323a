//! The service worker's entry point.

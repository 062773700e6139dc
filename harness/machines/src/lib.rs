//! The interpreters as machines that test scripts can drive.

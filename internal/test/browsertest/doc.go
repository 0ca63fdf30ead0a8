// Package browsertest tests the UI in headless Chromium, against a real center,
// worker, Postgres and Redis. A console error, or a request to another host,
// fails a test. With TASKS_TEST_SCREENSHOTS set to a folder, every view that is
// checked for accessibility is also saved there as a picture.
package browsertest

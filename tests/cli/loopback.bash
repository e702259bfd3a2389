# One server of feeds on loopback, for all the tests of a file.
# shellcheck shell=bash

load feeds

setup_file() {
	serve_feeds
}

teardown_file() {
	stop_feeds
}

// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "report/terminal.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static bool results_are_hidden;
static bool progress_is_shown;

static void hide_progress(void)
{
	if (progress_is_shown) {
		fputs("\r\033[K", stderr);
		fflush(stderr);
	}
	progress_is_shown = false;
}

/* On a terminal, after half a second, and then five times a second. */
static void show_progress(const char *name, uint64_t bytes)
{
	static time_t due; /* in tenths of a second; 0 between files */
	struct timespec now;
	time_t tenths;

	if (!name) {
		hide_progress();
		due = 0;
		return;
	}
	clock_gettime(CLOCK_MONOTONIC, &now);
	tenths = now.tv_sec * 10 + now.tv_nsec / 100000000;
	due = due ?: tenths + 5;
	if (tenths < due || !isatty(STDERR_FILENO))
		return;
	due = tenths + 2;
	progress_is_shown = true;
	fputs("\rreading ", stderr);
	text_print(stderr, basename(name), strnlen(basename(name), 50));
	fprintf(stderr, ": %" PRIu64 " MB", bytes / 1000000);
	fflush(stderr);
}

static void print_result(const char *text)
{
	for (bool more = true; more;) {
		const size_t length = strcspn(text, "\t");

		more = text[length];
		text_print(stdout, text, length);
		putchar(more ? '\t' : '\n');
		text += length + more;
	}
}

static void print_notice(struct error *error, enum notice notice, const char *text)
{
	(void)error;
	hide_progress();
	if (notice != NOTICE_RESULT) {
		fputs("bloomwall: ", stderr);
		text_print(stderr, text, strlen(text));
		fputc('\n', stderr);
	} else if (!results_are_hidden) {
		print_result(text);
	}
}

struct error terminal = { .listen = print_notice, .progress = show_progress };

void terminal_hide_results(void)
{
	results_are_hidden = true;
}

// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "report/terminal.h"

#include <string.h>

static bool results_are_hidden;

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
	if (notice != NOTICE_RESULT) {
		fputs("bloomwall: ", stderr);
		text_print(stderr, text, strlen(text));
		fputc('\n', stderr);
	} else if (!results_are_hidden) {
		print_result(text);
	}
}

struct error terminal = { .listen = print_notice };

void terminal_hide_results(void)
{
	results_are_hidden = true;
}

// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/read.h"

#include <stdlib.h>

#include "base/message.h"
#include "lists/syntax.h"

int list_read(struct list *list, const char *path, const struct read_options *options,
	      struct read_summary *summary)
{
	FILE *file = strcmp(path, "-") ? fopen(path, "re") : stdin;
	AUTO_FREE char *line = NULL;
	uint64_t skipped = 0;
	size_t size = 0;

	if (!file)
		return fail("cannot read %s: %m", path);
	for (uint32_t number = 1; getline(&line, &size, file) >= 0; number++) {
		const size_t length = strcspn(line, options->text ? "\r\n" : "#;\r\n");
		const char *error = NULL;
		struct entry entry;

		if (length && options->text)
			list_add_text(list, line, length, number);
		else if (length && !(error = entry_parse(line, length, &entry, NULL)))
			list_add(list, &entry, number);
		if (error && skipped++ < 5)
			say("%s:%u: %s", path, number, error);
	}
	fclose(file);
	if (summary)
		*summary = (struct read_summary){ "plain", skipped };
	return skipped && options->strict ? -1 : 0;
}

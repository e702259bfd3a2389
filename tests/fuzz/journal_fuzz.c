// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Any bytes as the bans' journal. A compaction must keep what is in force, and bring nothing back.
 */
#include <assert.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bans/journal_write.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const struct journal_clock now = { .boot = "now", .uptime = 1000, .epoch = 1800000000 };

static void read_bytes(struct journal *journal, const void *bytes, size_t size)
{
	AUTO_CLOSE const int fd = memfd_create("bans", 0);

	if (write(fd, bytes, size) != (ssize_t)size ||
	    journal_read_fd(journal, fd, &now, JOURNAL_WHOLE))
		abort();
}

/* Each ban that is in force in @from has the same last line in @in. */
static void check_kept(const struct journal *from, const struct journal *in)
{
	const struct journal_line *line;
	struct journal_strings strings;

	vec_for_each(line, &from->lines) {
		const struct ban ban = journal_ban(from, line, &strings);
		const struct journal_line *found = journal_find(in, &ban);

		assert((journal_find(from, &ban) == line) == !line->next);
		if (!journal_in_force(from, line))
			continue;
		assert(found && found->bytes == line->bytes);
		assert(!memcmp((char *)in->text.items + found->offset,
			       (char *)from->text.items + line->offset, line->bytes));
	}
}

static void check_compaction(const struct journal *journal, struct journal_keep keep)
{
	AUTO_JOURNAL struct journal compacted = { 0 };
	AUTO_FREE char *text = NULL;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	journal_compact(journal, keep, out);
	fclose(out);
	read_bytes(&compacted, text, size);
	assert(!compacted.damaged);
	check_kept(journal, &compacted);
	check_kept(&compacted, journal);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_JOURNAL struct journal journal = { 0 };

	read_bytes(&journal, data, size);
	check_compaction(&journal, (struct journal_keep){ 0, 0 });
	check_compaction(&journal, (struct journal_keep){ 86400, 300 });
	return 0;
}

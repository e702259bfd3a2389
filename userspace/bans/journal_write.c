// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "bans/journal_write.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/file.h"
#include "kernel/instance.h"

/* What a heading takes at most, with a short name for its user. */
#define HEADING_BYTES 110

static void print_heading(FILE *out, const struct journal_heading *heading)
{
	const struct journal_clock *clock = &heading->clock;

	fprintf(out, JOURNAL_HEADING "%" PRId64 " uptime=%" PRId64 " boot=%s command=%s user=%s\n",
		MAX(clock->epoch + clock->uptime, 0), clock->uptime, clock->boot, heading->command,
		heading->user);
}

void journal_draft_open(struct journal_draft *draft)
{
	*draft = (struct journal_draft){ 0 };
	draft->out = must(open_memstream(&draft->text, &draft->bytes));
}

void journal_draft_heading(struct journal_draft *draft, const struct journal_heading *heading)
{
	draft->clock = heading->clock;
	draft->implies_since = *heading->command;
	print_heading(draft->out, heading);
}

/* The end is rounded down, so that no number of reboots makes it later. */
void journal_draft_ban(struct journal_draft *draft, const struct ban *ban)
{
	const int64_t end = (int64_t)(ban->until / BW_SECOND);
	struct ban written = *ban;

	if (draft->implies_since && ban->since == draft->clock.epoch + draft->clock.uptime)
		written.since = 0;
	ban_print_dated(draft->out, &written,
			ban->until > BAN_LONG_EXPIRED ? MAX(draft->clock.epoch + end, 1) : 0);
	draft->bans++;
}

void journal_draft_close(struct journal_draft *draft)
{
	if (draft->out)
		fclose(draft->out);
	free(draft->text);
}

/* Where the last whole line ends, or -1. */
static off_t end_of_lines(int fd)
{
	off_t end = lseek(fd, 0, SEEK_END);
	char block[512];

	while (end > 0) {
		const ssize_t size = MIN(end, (off_t)sizeof(block));
		const char *newline;

		end -= size;
		if (pread(fd, block, size, end) != size)
			return -1;
		newline = memrchr(block, '\n', size);
		if (newline)
			return end + (newline + 1 - block);
	}
	return end;
}

int journal_append(struct journal_draft *draft)
{
	AUTO_FREE char *path = instance_file(JOURNAL_FILE);
	AUTO_CLOSE const int fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	const bool is_new = fd < 0 && errno == ENOENT;
	off_t end;
	int error;

	if (fflush(draft->out) || ferror(draft->out)) {
		errno = ENOMEM;
		return -1;
	}
	if (is_new)
		return file_replace(path, draft->text, draft->bytes, true);
	end = fd < 0 ? -1 : end_of_lines(fd);
	if (end < 0)
		return -1;
	if (!file_write_at(fd, draft->text, draft->bytes, end) &&
	    !ftruncate(fd, end + (off_t)draft->bytes) && !fdatasync(fd))
		return 0;
	error = errno;
	(void)!ftruncate(fd, end);
	errno = error;
	return -1;
}

/*
 * When @line stopped saying what is in force, or will. The time that the host was off does not
 * count, so no wrong clock can make a compaction drop a ban.
 */
static int64_t end_of(const struct journal *journal, const struct journal_line *line)
{
	const struct journal_batch *batch = journal_batch_of(journal, line);
	int64_t end = line->until;

	if (end != JOURNAL_FOREVER)
		end = MAX(end, batch->heading.clock.uptime) + batch->latest_start;
	if (!line->next)
		return end;
	batch = journal_batch_of(journal, (struct journal_line *)journal->lines.items + line->next);
	return MIN(end, batch->heading.clock.uptime + batch->latest_start);
}

/* The size of the lines that end after @after and by @by, with their headings. */
static size_t bytes_ending(const struct journal *journal, const int64_t *ends, int64_t after,
			   int64_t by)
{
	const struct journal_line *line = journal->lines.items;
	uint32_t batch = UINT32_MAX;
	size_t bytes = 0;

	for (size_t i = 0; i < journal->lines.count; i++) {
		if (ends[i] > after && ends[i] <= by) {
			bytes += line[i].bytes + (line[i].batch == batch ? 0 : HEADING_BYTES);
			batch = line[i].batch;
		}
	}
	return bytes;
}

/* What has ended by this time is dropped. */
static int64_t find_horizon(const struct journal *journal, const int64_t *ends,
			    struct journal_keep keep)
{
	const int64_t now = journal->clock.uptime;
	int64_t early = now - keep.seconds, late = now;

	if (bytes_ending(journal, ends, early, now) <= keep.bytes)
		return early;
	while (late - early > 1) {
		const int64_t middle = early + (late - early) / 2;

		if (bytes_ending(journal, ends, middle, now) <= keep.bytes)
			late = middle;
		else
			early = middle;
	}
	return late;
}

/* The first and last headings of a boot place it in time, and all the boots before it. */
static bool bounds_boot(const struct journal *journal, size_t index)
{
	const struct journal_batch *batch = (struct journal_batch *)journal->batches.items + index;

	return !index || index + 1 == journal->batches.count ||
	       strcmp(batch[-1].heading.clock.boot, batch->heading.clock.boot) != 0 ||
	       strcmp(batch[1].heading.clock.boot, batch->heading.clock.boot) != 0;
}

static void print_kept(const struct journal *journal, const int64_t *ends, int64_t horizon,
		       FILE *out)
{
	const struct journal_batch *batch = journal->batches.items;
	const struct journal_line *line = journal->lines.items;
	bool has_lines = false;

	for (size_t index = 0, i = 0; index < journal->batches.count; index++) {
		bool has_heading = has_lines && bounds_boot(journal, index);

		if (has_heading)
			print_heading(out, &batch[index].heading);
		for (; i < journal->lines.count && line[i].batch == index; i++) {
			if (ends[i] <= horizon)
				continue;
			if (!has_heading)
				print_heading(out, &batch[index].heading);
			has_heading = has_lines = true;
			fwrite((char *)journal->text.items + line[i].offset, 1, line[i].bytes, out);
		}
	}
}

size_t journal_compact(const struct journal *journal, struct journal_keep keep, FILE *out)
{
	AUTO_FREE int64_t *ends = must_calloc(journal->lines.count + 1, sizeof(*ends));
	const struct journal_line *line = journal->lines.items;
	int64_t horizon;

	/* A line never outlasts the next of its ban, or dropping that would bring it back. */
	for (size_t i = journal->lines.count; i--;) {
		ends[i] = end_of(journal, &line[i]);
		if (line[i].next)
			ends[i] = MIN(ends[i], ends[line[i].next]);
	}
	horizon = find_horizon(journal, ends, keep);
	if (out)
		print_kept(journal, ends, horizon, out);
	return bytes_ending(journal, ends, horizon, JOURNAL_FOREVER);
}

// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "bans/journal_mark.h"

#include <bpf/bpf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "bans/journal.h"
#include "kernel/marks.h"

#define MARK_JOURNAL "journal"

/* The mark names its instance by a map's id, since marks outlast an upgrade and maps do not. */
static uint32_t id_of(const struct instance *instance)
{
	struct bpf_map_info map = { 0 };

	bpf_obj_get_info_by_fd(instance->state_fd, &map, &(uint32_t){ sizeof(map) });
	return map.id;
}

struct journal_mark journal_mark_read(const struct instance *instance)
{
	struct journal_mark found = { .restored = true };
	struct mark mark;
	char *rest;

	if (!mark_read(MARK_JOURNAL, &mark) || strtoul(mark.text, &rest, 10) != id_of(instance))
		return (struct journal_mark){ 0 };
	found.table_is_ahead = strtol(rest, &rest, 10);
	found.epoch = strtoll(rest, &rest, 10);
	found.inode = strtoull(rest, &rest, 10);
	found.bytes = strtoull(rest, &rest, 10);
	found.review.bytes = strtoull(rest, &rest, 10);
	found.review.uptime = strtoll(rest, &rest, 10);
	found.review.history_seconds = strtoll(rest, &rest, 10);
	return found;
}

void journal_mark_write(const struct instance *instance, const struct journal_mark *mark)
{
	AUTO_FREE char *text = must_printf(
		"%u %d %" PRId64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRId64 " %" PRId64,
		id_of(instance), mark->table_is_ahead, mark->epoch, mark->inode, mark->bytes,
		mark->review.bytes, mark->review.uptime, mark->review.history_seconds);

	if (mark->restored)
		mark_set(MARK_JOURNAL, text);
	else
		mark_clear(MARK_JOURNAL);
}

void journal_mark_note_file(struct journal_mark *mark)
{
	AUTO_FREE char *path = instance_file(JOURNAL_FILE);
	struct stat file;

	if (stat(path, &file))
		file = (struct stat){ 0 };
	mark->inode = file.st_ino;
	mark->bytes = file.st_size;
}

/* A command that was killed may have appended, and not noted it. */
bool journal_mark_knows_file(const struct journal_mark *mark)
{
	struct journal_mark now;

	journal_mark_note_file(&now);
	return now.inode == mark->inode && (now.bytes == mark->bytes || mark->table_is_ahead);
}

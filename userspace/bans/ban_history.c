// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "bans/ban_history.h"

#include <stdlib.h>
#include <sys/param.h>

#include "bans/journal.h"

static int64_t time_of(const struct journal *journal, const struct journal_line *line)
{
	const struct journal_batch *batch = journal_batch_of(journal, line);

	return batch->start + batch->heading.clock.uptime;
}

static bool is_remembered(const struct journal *journal, const struct journal_line *line,
			  uint64_t history_ns)
{
	const struct journal_line *lines = journal->lines.items;
	int64_t end = MAX(journal_until(journal, line), time_of(journal, line));

	if (line->next)
		end = MIN(end, time_of(journal, &lines[line->next]));
	return end > journal->clock.uptime - (int64_t)(history_ns / BW_SECOND);
}

/* The epoch of @batch's boot: the one that it noted, unless the clock was wrong then. */
static int64_t epoch_of(const struct journal *journal, const struct journal_batch *batch)
{
	const int64_t noted = batch->heading.clock.epoch, now = journal->clock.epoch + batch->start;

	return llabs(now - noted) > JOURNAL_ROUNDING_SECONDS ? now : noted;
}

static bool sources_overlap(const struct entry *sought, const struct entry *entry)
{
	const struct entry own = entry_for_family(entry, sought->family);

	return own.family == sought->family && span_overlaps(&own.src, &sought->src);
}

int ban_history_read(const struct ban_query *query,
		     void (*visit)(const struct ban_event *event, void *context), void *context,
		     struct error *error)
{
	const struct journal_clock clock = journal_clock_now();
	AUTO_JOURNAL struct journal journal = { 0 };
	struct journal_strings strings;

	if (journal_read(&journal, &clock, JOURNAL_WHOLE))
		return error_fail(error, "cannot read the history of the bans: %m");
	for (size_t i = journal.lines.count; i--;) {
		const struct journal_line *line = (struct journal_line *)journal.lines.items + i;
		const struct journal_batch *batch = journal_batch_of(&journal, line);
		const struct journal_heading *heading = &batch->heading;
		struct ban_event event = {
			.time = epoch_of(&journal, batch) + heading->clock.uptime,
			.user = heading->user,
			.command = heading->command,
			.batch = line->batch,
			.removed = line->until == JOURNAL_REMOVED,
			.in_force = journal_in_force(&journal, line) &&
				    (batch->is_of_this_boot || !journal_is_of_limit(batch)),
		};

		if (event.time < query->since || !is_remembered(&journal, line, query->history_ns))
			continue;
		event.ban = journal_ban(&journal, line, &strings);
		if (journal_is_timed(line))
			event.until = epoch_of(&journal, batch) + line->until;
		if (!query->overlaps || sources_overlap(query->overlaps, &event.ban.entry))
			visit(&event, context);
	}
	return 0;
}

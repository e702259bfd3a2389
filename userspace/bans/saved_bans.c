// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "bans/saved_bans.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "bans/journal_mark.h"
#include "bans/journal_table.h"
#include "bans/of_limits.h"
#include "base/file.h"
#include "kernel/marks.h"

#define MARK_UNSAVED_BANS MARK_UNSAVED "bans"
#define CAP_BYTES (8UL << 20)
#define CAP_PARTS_OF_DISK 32
#define DAY_SECONDS 86400
#define CENTURY_SECONDS (36600LL * DAY_SECONDS)

/* A journal with more than this for each ban in force is likely to be mostly history. */
#define BYTES_PER_BAN 128

struct keeper {
	const struct instance *instance;
	struct journal_clock clock;
	struct journal_mark mark;
	bool has_disk_fault;
};

bool saved_bans_exist(void)
{
	AUTO_FREE char *path = instance_file(JOURNAL_FILE);

	return !access(path, F_OK);
}

/* The bytes that ended bans may take. A compaction keeps half, which leaves room to grow. */
static size_t ended_bans_cap(void)
{
	AUTO_FREE char *path = instance_file(JOURNAL_FILE);

	return disk_share(path, CAP_PARTS_OF_DISK, CAP_BYTES);
}

static struct keeper keeper_of(const struct instance *instance)
{
	return (struct keeper){ instance, journal_clock_now(), journal_mark_read(instance), false };
}

static int disk_fault(struct keeper *keeper, const char *action, struct error *error)
{
	const int code = errno;
	AUTO_FREE char *path = instance_file(JOURNAL_FILE);
	AUTO_FREE char *cause =
		must_printf("cannot %s the live bans in %s: %s", action, path, strerror(code));

	mark_set(MARK_UNSAVED_BANS, cause);
	if (!keeper->has_disk_fault)
		error_set(error, "%s", cause);
	keeper->has_disk_fault = true;
	return -1;
}

static int keeper_end(struct keeper *keeper, int result)
{
	if (!keeper->has_disk_fault && keeper->mark.restored && !keeper->mark.table_is_ahead)
		mark_clear(MARK_UNSAVED_BANS);
	journal_mark_write(keeper->instance, &keeper->mark);
	return result;
}

static int read_journal(struct keeper *keeper, struct journal *journal, enum journal_part part,
			struct error *error)
{
	struct journal_clock clock = keeper->clock;

	clock.epoch = keeper->mark.restored ? keeper->mark.epoch : clock.epoch;
	return journal_read(journal, &clock, part) ? disk_fault(keeper, "read", error) : 0;
}

static int append(struct keeper *keeper, struct journal_draft *draft, struct error *error)
{
	if (journal_append(draft))
		return disk_fault(keeper, "save", error);
	journal_mark_note_file(&keeper->mark);
	return 0;
}

/* Starts a batch. @command is empty for what the upkeep writes. */
static void draft_begin(const struct keeper *keeper, struct journal_draft *draft,
			const char *command)
{
	struct journal_heading heading = { .clock = keeper->clock };

	snprintf(heading.command, sizeof(heading.command), "%s", command);
	if (*command && strcmp(command, JOURNAL_COMMAND_LIMIT) != 0)
		snprintf(heading.user, sizeof(heading.user), "%s", user_name());
	if (!draft->out)
		journal_draft_open(draft);
	journal_draft_heading(draft, &heading);
}

static int note_time(struct keeper *keeper, struct error *error)
{
	AUTO_DRAFT struct journal_draft draft = { 0 };

	if (!keeper->mark.bytes)
		return 0;
	draft_begin(keeper, &draft, "");
	return append(keeper, &draft, error);
}

/* Appends a heading, and unless @exact what the table has and @journal lacks. */
static int catch_up(struct keeper *keeper, const struct journal *journal, bool exact,
		    struct error *error)
{
	AUTO_DRAFT struct journal_draft draft = { 0 };
	const struct journal_batch *first = journal->batches.items;

	journal_draft_open(&draft);
	if (journal->lacks_heading)
		journal_draft_heading(&draft, &first->heading);
	draft_begin(keeper, &draft, "");
	if (!exact && journal_from_table(keeper->instance, journal, &draft, error))
		return -1;
	if ((draft.bans || journal->lines.count) && append(keeper, &draft, error))
		return -1;
	journal_mark_note_file(&keeper->mark);
	keeper->mark.table_is_ahead = false;
	return 0;
}

/* It reads the whole journal, so callers try it only once an append has worked. */
static int catch_up_if_behind(struct keeper *keeper, struct error *error)
{
	AUTO_JOURNAL struct journal journal = { 0 };

	if (!keeper->mark.restored)
		return -1;
	if (!keeper->mark.table_is_ahead)
		return 0;
	if (read_journal(keeper, &journal, JOURNAL_WHOLE, error))
		return -1;
	return catch_up(keeper, &journal, false, error);
}

/* A compaction drops damaged lines, so the file first gets a second name. */
static int rewrite(struct keeper *keeper, const struct journal *journal, struct journal_keep keep,
		   struct error *error)
{
	AUTO_FREE char *path = instance_file(JOURNAL_FILE);
	AUTO_FREE char *aside = must_printf("%s.unrestored", path);
	struct replacement file;

	if (journal->damaged) {
		unlink(aside);
		if (link(path, aside))
			return disk_fault(keeper, "set aside", error);
		error_warn(
			error,
			"the file is kept as %s; mend that line and give it to `bloomwall add -`",
			aside);
	}
	if (replacement_open(&file, path, 0600))
		return disk_fault(keeper, "compact", error);
	journal_compact(journal, keep, file.stream);
	if (replacement_commit(&file, true))
		return disk_fault(keeper, "compact", error);
	journal_mark_note_file(&keeper->mark);
	return 0;
}

/* Compacts only if that frees a quarter of the file, which so stays within 4/3 of what is kept. */
static int compact_if_it_pays(struct keeper *keeper, int64_t history_seconds, struct error *error)
{
	const struct journal_keep keep = { history_seconds, ended_bans_cap() / 2 };
	AUTO_JOURNAL struct journal journal = { 0 };

	if (read_journal(keeper, &journal, JOURNAL_WHOLE, error))
		return -1;
	if ((journal.damaged ||
	     journal_compact(&journal, keep, NULL) < journal.text.count * 3 / 4) &&
	    rewrite(keeper, &journal, keep, error))
		return -1;
	keeper->mark.review = (struct journal_review){ keeper->mark.bytes, keeper->clock.uptime,
						       history_seconds };
	return 0;
}

static bool has_grown(const struct journal_mark *mark)
{
	return mark->bytes > mark->review.bytes + MAX(mark->review.bytes, ended_bans_cap()) / 8;
}

static void say_damage(const struct journal *journal, struct error *error)
{
	AUTO_FREE char *path = instance_file(JOURNAL_FILE);

	error_set(error,
		  "%s:%zu: the line is damaged, and was not restored; %zu such line%s in all", path,
		  journal->first_damaged, journal->damaged, plural(journal->damaged));
}

/*
 * A file that somebody else has changed, such as a backup that was put back, is added to the table.
 * The heading that follows every restore tells later ones when this boot took over.
 */
static int restore(struct keeper *keeper, struct error *error)
{
	AUTO_JOURNAL struct journal journal = { 0 };
	bool exact;

	if (keeper->mark.restored && journal_mark_knows_file(&keeper->mark))
		return 0;
	keeper->mark = (struct journal_mark){ .epoch = keeper->clock.epoch };
	if (read_journal(keeper, &journal, JOURNAL_WHOLE, error))
		return -1;
	if (journal_to_table(keeper->instance, &journal, &exact, error)) {
		mark_set(MARK_UNSAVED_BANS,
			 "not all saved bans are in force; `bloomwall service save` says why");
		return -1;
	}
	keeper->mark.restored = keeper->mark.table_is_ahead = true;
	journal_mark_note_file(&keeper->mark);
	if (journal.damaged)
		say_damage(&journal, error);
	if (catch_up(keeper, &journal, exact, error))
		return -1;
	if (!journal.damaged)
		return 0;
	journal_free(&journal);
	compact_if_it_pays(keeper, CENTURY_SECONDS, error);
	return -1;
}

int saved_bans_restore(const struct instance *instance, enum restoring what, struct error *error)
{
	struct keeper keeper = keeper_of(instance);
	AUTO_JOURNAL struct journal journal = { 0 };
	bool exact;

	if (what == RESTORE_ALL)
		return keeper_end(&keeper, restore(&keeper, error));
	if (keeper.mark.restored)
		return 0;
	if (read_journal(&keeper, &journal, JOURNAL_ALLOWANCES, error))
		return -1;
	return journal_to_table(instance, &journal, &exact, error);
}

/*
 * Marks the table as ahead of the journal, so that the next writer catches up if this one is
 * killed. Returns whether it was ahead already.
 */
static bool change_begin(struct keeper *keeper, struct journal_draft *draft, const char *command,
			 struct error *error)
{
	bool was_ahead;

	restore(keeper, error);
	was_ahead = keeper->mark.table_is_ahead;
	keeper->mark.table_is_ahead = true;
	journal_mark_write(keeper->instance, &keeper->mark);
	keeper->clock = journal_clock_now();
	draft_begin(keeper, draft, command);
	return was_ahead;
}

/* On a host with no timer, nothing else would keep the journal within its cap. */
static bool is_far_too_large(const struct keeper *keeper, struct error *error)
{
	AUTO_MAPPED struct mapped table = { 0 };
	size_t in_force;

	if (!has_grown(&keeper->mark) || slot_open(keeper->instance, BW_SLOT_LIVE, &table, error))
		return false;
	in_force = live_table_count(table.base, BW_LIVE_BAN) +
		   live_table_count(table.base, BW_LIVE_ALLOW);
	return keeper->mark.bytes > ended_bans_cap() * 3 / 4 + in_force * BYTES_PER_BAN;
}

static void change_end(struct keeper *keeper, struct journal_draft *draft, bool was_ahead,
		       struct error *error)
{
	if (!draft->bans) {
		keeper->mark.table_is_ahead = was_ahead;
	} else if (!append(keeper, draft, error)) {
		keeper->mark.table_is_ahead = was_ahead;
		if (!catch_up_if_behind(keeper, error) && is_far_too_large(keeper, error))
			compact_if_it_pays(keeper, CENTURY_SECONDS, error);
	}
	keeper_end(keeper, 0);
}

static const char *command_of(const struct vec *bans)
{
	const struct ban *first = bans->items;

	return bans->count && first->list == BW_LIVE_ALLOW ? "allow" : "add";
}

int saved_bans_add(const struct instance *instance, const struct vec *bans,
		   struct live_tally *tally, struct error *error)
{
	struct keeper keeper = keeper_of(instance);
	AUTO_DRAFT struct journal_draft draft = { 0 };
	const bool was_ahead = change_begin(&keeper, &draft, command_of(bans), error);
	const int result = live_add(instance, bans, tally, &draft, error);

	change_end(&keeper, &draft, was_ahead, error);
	return result;
}

static int record_limits(struct keeper *keeper, const struct mapped *limiter, struct error *error)
{
	AUTO_DRAFT struct journal_draft draft = { 0 };

	draft_begin(keeper, &draft, JOURNAL_COMMAND_LIMIT);
	bans_of_limits_draft_new((struct limiter *)limiter->base, &draft);
	return draft.bans ? append(keeper, &draft, error) : 0;
}

int saved_bans_note_limits(const struct instance *instance, struct error *error)
{
	struct keeper keeper = keeper_of(instance);
	AUTO_MAPPED struct mapped limiter = { 0 };

	if (limiter_open(instance, &limiter, error))
		return -1;
	if (!limiter.base)
		return 0;
	if (restore(&keeper, error))
		return keeper_end(&keeper, -1);
	return keeper_end(&keeper, record_limits(&keeper, &limiter, error));
}

int saved_bans_del(const struct instance *instance, const struct vec *bans,
		   struct live_ended *ended, struct error *error)
{
	struct keeper keeper = keeper_of(instance);
	AUTO_DRAFT struct journal_draft draft = { 0 };
	AUTO_MAPPED struct mapped limiter = { 0 };
	bool was_ahead;
	int result;

	if (limiter_open(instance, &limiter, error))
		return -1;
	was_ahead = change_begin(&keeper, &draft, "del", error);
	record_limits(&keeper, &limiter, error);
	result = live_del(instance, bans, ended, &draft, error);
	bans_of_limits_del((struct limiter *)limiter.base, bans, ended, &draft);
	change_end(&keeper, &draft, was_ahead, error);
	return result;
}

/* The time that the host was off is worked out anew, so a ban that seemed over may come back. */
static int follow_clock(struct keeper *keeper, struct error *error)
{
	AUTO_JOURNAL struct journal journal = { 0 };

	if (llabs(keeper->clock.epoch - keeper->mark.epoch) <= JOURNAL_ROUNDING_SECONDS)
		return 0;
	if (journal_read(&journal, &keeper->clock, JOURNAL_WHOLE))
		return disk_fault(keeper, "read", error);
	if (journal_retime_table(keeper->instance, &journal, error))
		return -1;
	keeper->mark.epoch = keeper->clock.epoch;
	return note_time(keeper, error);
}

/* Noting when an allowance has ended keeps a boot whose clock is behind from bringing it back. */
static int tidy(struct keeper *keeper, struct error *error)
{
	size_t allowances_freed = 0;

	if (live_tidy(keeper->instance, &allowances_freed, error))
		return -1;
	return allowances_freed ? note_time(keeper, error) : 0;
}

static int review(struct keeper *keeper, int64_t history_seconds, struct error *error)
{
	const struct journal_review *last = &keeper->mark.review;

	if (!has_grown(&keeper->mark) && last->history_seconds == history_seconds && last->uptime &&
	    keeper->clock.uptime - last->uptime < DAY_SECONDS)
		return 0;
	return compact_if_it_pays(keeper, history_seconds, error);
}

int saved_bans_upkeep(const struct instance *instance, uint64_t history_ns, struct error *error)
{
	struct keeper keeper = keeper_of(instance);
	AUTO_MAPPED struct mapped limiter = { 0 };
	int result = restore(&keeper, error);

	if (limiter_open(instance, &limiter, error) || record_limits(&keeper, &limiter, error))
		result = -1;
	if ((keeper.mark.table_is_ahead && note_time(&keeper, error)) ||
	    catch_up_if_behind(&keeper, error) || follow_clock(&keeper, error) ||
	    review(&keeper, (int64_t)(history_ns / BW_SECOND), error))
		result = -1;
	if (tidy(&keeper, error))
		result = -1;
	return keeper_end(&keeper, result);
}

int saved_bans_note_time(const struct instance *instance, struct error *error)
{
	struct keeper keeper = keeper_of(instance);

	if (restore(&keeper, error))
		return keeper_end(&keeper, -1);
	return keeper_end(&keeper, note_time(&keeper, error));
}

/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The journal of bans and allowances, read into memory.
 *
 * Each change appends a batch: a heading, and a line for each ban that it touched.
 *
 *	#@ 1767557044 uptime=5210 boot=3f6c...a1 command=add user=alice
 *	203.0.113.7	ban	until=1767560644	owner=ids	note=ssh scan
 *
 * A line holds all of a ban, and until=0 removes it. So the last line of each ban says what is in
 * force, and the others are its history. Lines before the first heading belong to that heading. The
 * files of 0.1 and 0.2 have none, and are dated by the time of the file.
 *
 * In memory, times are seconds of this boot's CLOCK_BOOTTIME, and negative before it began.
 */
#pragma once

#include "bans/ban.h"
#include "base/memory.h"
#include "base/user.h"

#define JOURNAL_FILE "bans"
#define JOURNAL_HEADING "#@ "
#define JOURNAL_FOREVER INT64_MAX
#define JOURNAL_REMOVED INT64_MIN

/* The bans of such a batch are held by a limit's own table, so they are only history. */
#define JOURNAL_COMMAND_LIMIT "limit"

struct journal_clock {
	char boot[37];	/* the kernel's boot_id */
	int64_t uptime; /* seconds */
	int64_t epoch;	/* the wall clock less the uptime, which moves only if it is stepped */
};

/* Two epochs that differ by no more than this may differ only by rounding. */
#define JOURNAL_ROUNDING_SECONDS 2

struct journal_clock journal_clock_now(void);

struct journal_heading {
	struct journal_clock clock;
	char command[16]; /* these two may be empty */
	char user[USER_NAME_MAX + 1];
};

struct journal_batch {
	struct journal_heading heading;
	int64_t start; /* when its boot began, by the wall clocks as far as they can be true */
	int64_t latest_start; /* the same, had the host never been off */
	bool is_of_this_boot;
};

struct journal_line {
	size_t offset;
	int64_t until; /* by the uptime of its own boot, or one of the two constants */
	uint32_t hash;
	uint32_t batch;
	uint32_t next; /* the index of the same ban's next line, or 0 */
	uint32_t bytes;
};

/* All zero is empty. */
struct journal {
	struct journal_clock clock;
	struct vec text;
	struct vec batches; /* struct journal_batch */
	struct vec lines;   /* struct journal_line */
	uint32_t *slots;    /* a hash table of each ban's last line, as its index plus 1 */
	uint32_t slot_count;
	uint64_t seed;
	bool lacks_heading;
	size_t damaged;	      /* lines that were skipped */
	size_t first_damaged; /* its number */
};

enum journal_part {
	JOURNAL_ALLOWANCES,
	JOURNAL_WHOLE,
};

/* No file is an empty journal. These return 0, or -1 with errno set. */
int journal_read(struct journal *journal, const struct journal_clock *clock,
		 enum journal_part part);
int journal_read_fd(struct journal *journal, int fd, const struct journal_clock *clock,
		    enum journal_part part);

void journal_free(struct journal *journal);
#define AUTO_JOURNAL __attribute__((cleanup(journal_free)))

static inline const struct journal_batch *journal_batch_of(const struct journal *journal,
							   const struct journal_line *line)
{
	return (const struct journal_batch *)journal->batches.items + line->batch;
}

static inline bool journal_is_timed(const struct journal_line *line)
{
	return line->until != JOURNAL_FOREVER && line->until != JOURNAL_REMOVED;
}

static inline int64_t journal_until(const struct journal *journal, const struct journal_line *line)
{
	return line->until + (journal_is_timed(line) ? journal_batch_of(journal, line)->start : 0);
}

static inline bool journal_is_of_limit(const struct journal_batch *batch)
{
	return !strcmp(batch->heading.command, JOURNAL_COMMAND_LIMIT);
}

static inline bool journal_in_force(const struct journal *journal, const struct journal_line *line)
{
	return !line->next && journal_until(journal, line) > journal->clock.uptime;
}

/* The strings of a ban lie in this, which has room for the longest line. */
struct journal_strings {
	char text[2048];
};

struct ban journal_ban(const struct journal *journal, const struct journal_line *line,
		       struct journal_strings *strings);

/* The last line with @ban's entry, kind, owner and host, or NULL. */
const struct journal_line *journal_find(const struct journal *journal, const struct ban *ban);

/* Sets the starts of each of @batches. */
void journal_place_boots(struct vec *batches, const struct journal_clock *now);

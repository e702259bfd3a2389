// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "bans/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kernel/instance.h"

#define PREFETCH_LINES 16

static struct journal_line *line_at(const struct journal *journal, size_t index)
{
	return (struct journal_line *)journal->lines.items + index;
}

static char *copy_line(const struct journal *journal, const struct journal_line *line,
		       struct journal_strings *strings)
{
	memcpy(strings->text, (const char *)journal->text.items + line->offset, line->bytes);
	strings->text[line->bytes - 1] = '\0';
	return strings->text;
}

struct ban journal_ban(const struct journal *journal, const struct journal_line *line,
		       struct journal_strings *strings)
{
	const struct journal_heading *heading = &journal_batch_of(journal, line)->heading;
	struct ban ban = ban_of((struct entry){ .family = 0 }, BW_LIVE_BAN, BW_FOREVER);
	const int64_t until = journal_until(journal, line);
	int64_t date;
	bool blank;

	if (*heading->command)
		ban.since = heading->clock.epoch + heading->clock.uptime;
	ban_parse_dated(copy_line(journal, line, strings), &ban, &date, &blank);
	if (until <= 0)
		ban.until = BAN_LONG_EXPIRED;
	else if (until != JOURNAL_FOREVER)
		ban.until = MIN(until, INT64_MAX / (int64_t)BW_SECOND) * BW_SECOND;
	return ban;
}

static uint32_t hash_of(const struct journal *journal, const struct ban *ban)
{
	uint64_t words[sizeof(ban->entry) / sizeof(uint64_t)], hash = journal->seed + ban->list;

	memcpy(words, &ban->entry, sizeof(words));
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		hash = bw_mix(hash ^ words[i]);
	for (const char *letter = ban->owner; *letter; letter++)
		hash = (hash + (unsigned char)*letter) * BW_GOLDEN64;
	return bw_key_pair(bw_addr_high(&ban->host), bw_addr_low(&ban->host), hash).hash >> 32;
}

/* The first slot after @slot, or with NULL the first of all, that is empty or has @hash. */
static uint32_t *next_slot(const struct journal *journal, uint32_t hash, const uint32_t *slot)
{
	uint32_t at = slot ? slot - journal->slots + 1 : bw_scale(hash, journal->slot_count);

	for (;; at++) {
		at = at < journal->slot_count ? at : 0;
		if (!journal->slots[at] || line_at(journal, journal->slots[at] - 1)->hash == hash)
			return &journal->slots[at];
	}
}

static uint32_t *slot_of(const struct journal *journal, uint32_t hash, const struct ban *ban)
{
	struct journal_strings strings;
	uint32_t *slot = NULL;

	while (*(slot = next_slot(journal, hash, slot))) {
		const struct ban held = journal_ban(journal, line_at(journal, *slot - 1), &strings);

		if (!ban_compare(&held, ban))
			break;
	}
	return slot;
}

const struct journal_line *journal_find(const struct journal *journal, const struct ban *ban)
{
	const uint32_t found = journal->slots ? *slot_of(journal, hash_of(journal, ban), ban) : 0;

	return found ? line_at(journal, found - 1) : NULL;
}

/* Most lines meet no other of their hash, and need not be parsed again. */
static void link_lines(struct journal *journal)
{
	const size_t count = journal->lines.count;
	struct journal_strings strings;

	journal->slot_count = 2 * count + 1;
	journal->slots = must_calloc(journal->slot_count, sizeof(*journal->slots));
	for (size_t i = 0; i < count; i++) {
		const struct journal_line *line = line_at(journal, i);
		const uint32_t coming = line_at(journal, MIN(i + PREFETCH_LINES, count - 1))->hash;
		uint32_t *slot = next_slot(journal, line->hash, NULL);

		__builtin_prefetch(&journal->slots[bw_scale(coming, journal->slot_count)]);
		if (*slot) {
			const struct ban ban = journal_ban(journal, line, &strings);

			slot = slot_of(journal, line->hash, &ban);
		}
		if (*slot)
			line_at(journal, *slot - 1)->next = i;
		*slot = i + 1;
	}
}

/* Copies the value of the next word, which must start with @name and fit. */
static bool take_word(char **rest, const char *name, char *value, size_t size)
{
	const char *word = strsep(rest, " ");

	return word && !strncmp(word, name, strlen(name)) &&
	       (size_t)snprintf(value, size, "%s", word + strlen(name)) < size;
}

static bool take_seconds(char **rest, const char *name, int64_t *seconds)
{
	char digits[12], *end;

	if (!take_word(rest, name, digits, sizeof(digits)))
		return false;
	*seconds = strtoll(digits, &end, 10);
	return end > digits && !*end && *seconds >= 0;
}

static bool take_heading(struct journal *journal, char *rest)
{
	struct journal_heading heading = { 0 };
	struct journal_clock *clock = &heading.clock;
	int64_t date;

	if (!take_seconds(&rest, "", &date) || !take_seconds(&rest, "uptime=", &clock->uptime) ||
	    !take_word(&rest, "boot=", clock->boot, sizeof(clock->boot)) ||
	    !take_word(&rest, "command=", heading.command, sizeof(heading.command)) ||
	    !take_word(&rest, "user=", heading.user, sizeof(heading.user)) || rest)
		return false;
	clock->epoch = date - clock->uptime;
	*vec_push(&journal->batches, struct journal_batch) =
		(struct journal_batch){ .heading = heading };
	return true;
}

/* Returns false if it is damaged. Its time stays a date for now, as its heading may follow. */
static bool take_line(struct journal *journal, struct journal_line line)
{
	struct ban ban = ban_of((struct entry){ .family = 0 }, BW_LIVE_BAN, 0);
	struct journal_strings strings;
	int64_t date = BAN_NO_DATE;
	bool blank;

	if (line.bytes > sizeof(strings.text) ||
	    strlen(copy_line(journal, &line, &strings)) + 1 != line.bytes)
		return false;
	if (!strncmp(strings.text, JOURNAL_HEADING, strlen(JOURNAL_HEADING)))
		return take_heading(journal, strings.text + strlen(JOURNAL_HEADING));
	if (ban_parse_dated(strings.text, &ban, &date, &blank))
		return false;
	if (blank || (date == BAN_NO_DATE && ban.until != BW_FOREVER))
		return blank;
	if (date == BAN_NO_DATE)
		line.until = JOURNAL_FOREVER;
	else
		line.until = date ?: JOURNAL_REMOVED;
	line.hash = hash_of(journal, &ban);
	line.batch = MAX(journal->batches.count, 1) - 1;
	*vec_push(&journal->lines, struct journal_line) = line;
	return true;
}

static bool is_of_ban(const char *line, size_t bytes)
{
	const char *tab = memchr(line, '\t', bytes);

	return tab && tab[1] == 'b';
}

/* A last line with no end is what a crash left of a change that never finished. */
static void take_lines(struct journal *journal, enum journal_part part)
{
	const char *text = journal->text.items, *end;

	for (size_t at = 0, number = 1; (end = memchr(text + at, '\n', journal->text.count - at));
	     at = end + 1 - text, number++) {
		const size_t bytes = end + 1 - (text + at);
		const struct journal_line line = { .offset = at, .bytes = MIN(bytes, UINT32_MAX) };

		if (part == JOURNAL_ALLOWANCES && is_of_ban(text + at, bytes))
			continue;
		if (!take_line(journal, line) && !journal->damaged++)
			journal->first_damaged = number;
	}
}

static int read_text(struct vec *text, int fd, size_t size)
{
	vec_reserve(text, size + 1, 1);
	while (text->count < size) {
		const ssize_t got = pread(fd, (char *)text->items + text->count, size - text->count,
					  (off_t)text->count);

		if (got <= 0)
			return (int)got;
		text->count += got;
	}
	return 0;
}

int journal_read_fd(struct journal *journal, int fd, const struct journal_clock *clock,
		    enum journal_part part)
{
	struct journal_line *line;
	struct stat file;

	*journal = (struct journal){ .clock = *clock };
	if (fstat(fd, &file) || read_text(&journal->text, fd, file.st_size))
		return -1;
	arc4random_buf(&journal->seed, sizeof(journal->seed));
	take_lines(journal, part);
	journal->lacks_heading = journal->lines.count && !journal->batches.count;
	if (journal->lacks_heading)
		*vec_push(&journal->batches, struct journal_batch) = (struct journal_batch){
			.heading.clock = { .boot = "none", .epoch = MAX(file.st_mtime, 0) }
		};
	journal_place_boots(&journal->batches, clock);
	vec_for_each(line, &journal->lines)
		if (journal_is_timed(line))
			line->until -= journal_batch_of(journal, line)->heading.clock.epoch;
	link_lines(journal);
	return 0;
}

int journal_read(struct journal *journal, const struct journal_clock *clock, enum journal_part part)
{
	AUTO_FREE char *path = instance_file(JOURNAL_FILE);
	AUTO_CLOSE const int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	*journal = (struct journal){ .clock = *clock };
	if (fd < 0)
		return errno == ENOENT ? 0 : -1;
	return journal_read_fd(journal, fd, clock, part);
}

void journal_free(struct journal *journal)
{
	vec_free(&journal->text);
	vec_free(&journal->batches);
	vec_free(&journal->lines);
	free(journal->slots);
	*journal = (struct journal){ 0 };
}

// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "generations/history.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/file.h"
#include "generations/confirmed.h"
#include "generations/entries.h"
#include "kernel/instance.h"

#define CAP_BYTES (64 << 20)
#define CAP_PARTS_OF_DISK 10

/* A generation's record, or a file of entries. */
struct stored {
	uint64_t key; /* first, for compare_u64() */
	uint64_t bytes;
	uint64_t last; /* the newest generation that needs it: NEEDED, a number, or 0 for none */
	uint64_t base; /* of entries: their list's next version, or 0 */
};

/* A boot or the end of a trial needs it. */
#define NEEDED UINT64_MAX

/* Each has a struct stored for each file, by key. */
struct history {
	struct vec records;
	struct vec entries;
};

static void history_free(struct history *history)
{
	vec_free(&history->records);
	vec_free(&history->entries);
}

uint64_t history_cap(void)
{
	AUTO_FREE char *folder = instance_file("");

	return disk_share(folder, CAP_PARTS_OF_DISK, CAP_BYTES);
}

static void list_files(enum state_kind kind, struct vec *files)
{
	AUTO_VEC struct vec keys = { 0 };
	const uint64_t *key;

	state_files_list(kind, &keys);
	vec_for_each(key, &keys)
		*vec_push(files, struct stored) =
			(struct stored){ .key = *key, .bytes = state_file_bytes(kind, *key) };
}

/*
 * Notes that the generation @last needs the file @key. Only the first claim counts, so callers go
 * from the newest generation to the oldest.
 */
static void claim(const struct vec *files, uint64_t key, uint64_t last, uint64_t base)
{
	struct stored *file = files->count ? bsearch(&key, files->items, files->count,
						     sizeof(*file), compare_u64) :
					     NULL;

	if (file && !file->last) {
		file->last = last;
		file->base = base;
	}
}

static void claim_all(const struct history *history, const struct generation *generation,
		      uint64_t last, const struct generation *successor)
{
	const struct vec *const kinds[] = { &generation->lists, &generation->displaced };
	const struct held_list *list;

	claim(&history->records, generation->number, last, 0);
	claim(&history->entries, generation->filter_file, last, 0);
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		vec_for_each(list, kinds[i]) {
			const struct held_list *next =
				held_lists_find(&successor->lists, list->name);

			claim(&history->entries, list->digest, last, next ? next->digest : 0);
		}
	}
}

/*
 * Claims what must stay: the confirmed generation, @in_force, and any that another command has made
 * since. False if one of them cannot be read.
 */
static bool claim_needed(const struct history *history, uint64_t in_force)
{
	const uint64_t confirmed = confirmed_number();
	const struct stored *record;

	vec_for_each(record, &history->records) {
		AUTO_GENERATION struct generation generation = { 0 };

		if (record->key < in_force && record->key != confirmed)
			continue;
		if (!generation_read(&generation, record->key))
			return false;
		claim_all(history, &generation, NEEDED, &generation);
	}
	return true;
}

static bool has_expired(time_t age, uint64_t keep)
{
	return !keep || age > (time_t)(keep / BW_SECOND);
}

/*
 * The time between two generations. It counts as 0 if it is negative or longer than the whole
 * history, since the clock may have been wrong.
 */
static time_t trusted_time(time_t from, time_t to, uint64_t keep)
{
	return to < from || has_expired(to - from, keep) ? 0 : to - from;
}

/* A generation's age counts from when the next one replaced it, step by step up to now. */
static void claim_unexpired(const struct history *history, uint64_t keep)
{
	const struct stored *records = history->records.items;
	AUTO_GENERATION struct generation successor = { 0 };
	time_t later = time(NULL), age = 0;

	for (size_t i = history->records.count; i--;) {
		struct generation generation = { 0 };

		if (successor.number && has_expired(age, keep))
			return;
		if (!generation_read(&generation, records[i].key))
			continue;
		claim_all(history, &generation, generation.number, &successor);
		age += trusted_time(generation.made, later, keep);
		later = generation.made;
		generation_free(&successor);
		successor = generation;
	}
}

/* What it takes to keep the generations from @oldest on. With 0, what nothing needs counts too. */
static uint64_t bytes_from(const struct history *history, uint64_t oldest)
{
	const struct vec *const kinds[] = { &history->records, &history->entries };
	const struct stored *file;
	uint64_t bytes = 0;

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		vec_for_each(file, kinds[i])
			if (file->last >= oldest && file->last != NEEDED)
				bytes += file->bytes;
	return bytes;
}

static bool is_within_limits(const struct history *history, uint64_t keep)
{
	const struct stored *records = history->records.items;
	AUTO_GENERATION struct generation second = { 0 };

	if (history->records.count > 1 && (!generation_read(&second, records[1].key) ||
					   has_expired(time(NULL) - second.made, keep)))
		return false;
	return bytes_from(history, 0) <= history_cap();
}

static int compare_last(const void *left, const void *right)
{
	const struct stored *a = left, *b = right;

	return (a->last > b->last) - (a->last < b->last);
}

/* From the oldest, so that each base is still whole. The entries are sorted by @last. */
static void pack_before(const struct history *history, uint64_t number)
{
	struct stored *file;

	vec_for_each(file, &history->entries) {
		if (file->last && file->last < number) {
			entries_pack(file->key, file->base);
			file->bytes = state_file_bytes(STATE_ENTRIES, file->key);
		}
	}
}

static uint64_t oldest_within(const struct history *history, uint64_t bytes, uint64_t in_force)
{
	uint64_t low = 1, high = in_force;

	while (low < high) {
		const uint64_t middle = low + (high - low) / 2;

		if (bytes_from(history, middle) <= bytes)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

/*
 * While some files are only pinned, the pointer on the disk still names an older generation and
 * needs its files. So then only pinned ones go.
 */
static void remove_before(enum state_kind kind, const struct vec *files, uint64_t oldest)
{
	const bool is_behind = state_files_are_pending();
	const struct stored *file;

	vec_for_each(file, files)
		if (file->last < oldest &&
		    (!is_behind || (!file->bytes && state_file_is_pending(kind, file->key))))
			state_file_remove(kind, file->key);
}

/*
 * Returns the oldest generation that fits. Packing loses line numbers, so the one that `rollback`
 * returns to stays unpacked unless it is too large.
 */
static uint64_t make_room(const struct history *history, const struct generation *in_force)
{
	const uint64_t cap = history_cap();

	if (history->entries.count)
		qsort(history->entries.items, history->entries.count, sizeof(struct stored),
		      compare_last);
	pack_before(history, in_force->parent);
	if (bytes_from(history, in_force->parent ?: 1) > cap / 2)
		pack_before(history, in_force->number);
	return oldest_within(history, cap, in_force->number);
}

void history_tidy(const struct generation *in_force, bool thorough)
{
	struct history history __attribute__((cleanup(history_free))) = { 0 };
	const uint64_t keep = config_history(&in_force->config);
	AUTO_CLOSE const int lock = state_files_lock();
	const bool is_behind = state_files_are_pending();
	uint64_t oldest;

	list_files(STATE_GENERATION, &history.records);
	list_files(STATE_ENTRIES, &history.entries);
	if (!claim_needed(&history, in_force->number) ||
	    (!thorough && !is_behind && is_within_limits(&history, keep)))
		return;
	claim_unexpired(&history, keep);
	oldest = is_behind ? in_force->parent : make_room(&history, in_force);
	remove_before(STATE_GENERATION, &history.records, oldest);
	remove_before(STATE_ENTRIES, &history.entries, oldest);
}

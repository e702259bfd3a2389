// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "report/talkers.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/sort.h"

#define LOG_SHORTEST (1 << 15)
#define LOG_GROWTH 8
#define RANKING_SLACK 1024

/* A source has several of these if its counts outgrow one. */
struct note {
	uint32_t packets;
	uint32_t bytes;
	uint32_t addr[]; /* as many words as the family has */
};

static size_t addr_bytes(enum bw_family family)
{
	return family == BW_IPV4 ? sizeof(uint32_t) : sizeof(struct bw_addr);
}

static size_t note_bytes(enum bw_family family)
{
	return sizeof(struct note) + addr_bytes(family);
}

static struct note *note_at(const struct vec *log, size_t index, enum bw_family family)
{
	return (struct note *)((char *)log->items + index * note_bytes(family));
}

static struct bw_addr note_addr(const struct note *note, enum bw_family family)
{
	const uint32_t *word = note->addr;

	return family == BW_IPV4 ? (struct bw_addr){ { word[0] } } :
				   (struct bw_addr){ { word[0], word[1], word[2], word[3] } };
}

static bool note_is_of(const struct note *note, const struct bw_addr *addr, enum bw_family family)
{
	const struct bw_addr own = note_addr(note, family);

	return bw_addr_equal(&own, addr);
}

static void log_sort(struct vec *log, enum bw_family family)
{
	if (family == BW_IPV4)
		sort_by_word(log, note_bytes(BW_IPV4), offsetof(struct note, addr));
	for (size_t word = 4; family == BW_IPV6 && word--;)
		sort_by_word(log, note_bytes(BW_IPV6),
			     offsetof(struct note, addr) + word * sizeof(uint32_t));
}

static void log_fold(struct vec *log, enum bw_family family)
{
	size_t last = 0;

	log_sort(log, family);
	for (size_t i = 1; i < log->count; i++) {
		const struct note *note = note_at(log, i, family);
		const struct bw_addr addr = note_addr(note, family);
		struct note *sum = note_at(log, last, family);

		if (note_is_of(sum, &addr, family) && note->bytes <= UINT32_MAX - sum->bytes &&
		    note->packets <= UINT32_MAX - sum->packets) {
			sum->packets += note->packets;
			sum->bytes += note->bytes;
		} else if (++last != i) {
			memcpy(note_at(log, last, family), note, note_bytes(family));
		}
	}
	log->count = last + 1;
}

void talkers_add(struct talkers *talkers, const struct bw_flow *flow, uint32_t packets,
		 uint32_t bytes)
{
	const enum bw_family family = flow->family;
	struct vec *log = &talkers->log[family];
	struct note *note = vec_extend(log, 1, note_bytes(family));

	note->packets = packets;
	note->bytes = bytes;
	memcpy(note->addr, &flow->src, addr_bytes(family));
	if (log->count >= MAX(LOG_SHORTEST, LOG_GROWTH * talkers->folded[family])) {
		log_fold(log, family);
		talkers->folded[family] = log->count;
	}
}

/* Sums the notes of one source from *@index on, in a sorted log. */
static struct talker log_next(const struct vec *log, size_t *index, enum bw_family family)
{
	struct talker talker = { .addr = note_addr(note_at(log, *index, family), family),
				 .family = family };

	for (; *index < log->count; ++*index) {
		const struct note *note = note_at(log, *index, family);

		if (!note_is_of(note, &talker.addr, family))
			break;
		talker.count.packets += note->packets;
		talker.count.bytes += note->bytes;
	}
	return talker;
}

static int busier_first(const void *left, const void *right)
{
	const struct talker *a = left, *b = right;

	if (a->count.packets != b->count.packets)
		return a->count.packets > b->count.packets ? -1 : 1;
	if (a->family != b->family)
		return a->family < b->family ? -1 : 1;
	return bw_addr_less(&b->addr, &a->addr) - bw_addr_less(&a->addr, &b->addr);
}

/* Returns the packets that a later source must exceed to get in. */
static uint64_t keep_busiest(struct vec *busiest, size_t top)
{
	const struct talker *ranked = busiest->items;

	if (busiest->count)
		qsort(busiest->items, busiest->count, sizeof(*ranked), busier_first);
	if (busiest->count <= top)
		return 0;
	busiest->count = top;
	return ranked[top].count.packets;
}

size_t talkers_rank(struct talkers *talkers, size_t top, struct vec *busiest)
{
	uint64_t bar = 0;
	size_t sources = 0;

	for (enum bw_family family = 0; family < BW_FAMILIES; family++) {
		struct vec *log = &talkers->log[family];

		log_sort(log, family);
		for (size_t index = 0; index < log->count; sources++) {
			const struct talker talker = log_next(log, &index, family);

			if (talker.count.packets > bar)
				*vec_push(busiest, struct talker) = talker;
			if (busiest->count > 2 * top + RANKING_SLACK)
				bar = keep_busiest(busiest, top);
		}
		vec_free(log);
	}
	keep_busiest(busiest, top);
	return sources;
}

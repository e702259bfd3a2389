// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "image/pilots.h"

#include "base/sort.h"
#include "image/tables.h"

struct pending {
	uint32_t word; /* of the Bloom filter */
	uint32_t rank; /* words with more hosts come first, while there is most room */
	uint32_t hash;
	struct bw_host4_slot slot;
};

static uint32_t slots_for(uint64_t hosts)
{
	return hosts + hosts / 4 + 8;
}

uint64_t pilots_lines(uint64_t hosts, uint64_t pilots)
{
	return lines_for(pilots * sizeof(uint16_t)) +
	       lines_for(slots_for(hosts) * sizeof(struct bw_host4_slot));
}

static void sort_pending(struct vec *queue, const struct vec *hosts, const struct bw_header *header)
{
	AUTO_FREE uint32_t *counts = must_calloc(header->bloom.words, sizeof(*counts));
	const struct host4_key *host;
	struct pending *pending;

	vec_for_each(host, hosts) {
		const uint32_t hash = bw_host4_hash(&header->lanes, host->addr, 0);
		const uint32_t word = bw_scale(hash, header->bloom.words);

		*vec_push(queue, struct pending) =
			(struct pending){ word, 0, hash, { host->addr, host->class } };
		counts[word]++;
	}
	vec_for_each(pending, queue)
		pending->rank = ~counts[pending->word];
	sort_by_word(queue, sizeof(*pending), offsetof(struct pending, word));
	sort_by_word(queue, sizeof(*pending), offsetof(struct pending, rank));
}

/* Gives each of one word's hosts a free slot, or changes nothing. */
static bool try_pilot(const struct pending *first, uint16_t pilot, struct bw_host4_slot *slots,
		      uint32_t count)
{
	for (uint32_t placed = 0; placed < ~first->rank; placed++) {
		struct bw_host4_slot *slot =
			&slots[bw_pilot_slot(first[placed].hash, pilot, count)];

		if (slot->class) {
			while (placed--)
				slots[bw_pilot_slot(first[placed].hash, pilot, count)] =
					(struct bw_host4_slot){ 0, 0 };
			return false;
		}
		*slot = first[placed].slot;
	}
	return true;
}

static bool place(const struct vec *hosts, const struct image *image)
{
	const struct bw_header *header = image_header(image);
	const struct bw_table *table = &header->table[BW_HOST4];
	uint16_t *pilots = (uint16_t *)image_line(image, header->pilots_line);
	AUTO_VEC struct vec queue = { 0 };
	const struct pending *first;

	sort_pending(&queue, hosts, header);
	for (size_t i = 0; i < queue.count; i += ~first->rank) {
		first = (const struct pending *)queue.items + i;
		while (!try_pilot(first, pilots[first->word],
				  (void *)image_line(image, table->line), table->buckets))
			if (!++pilots[first->word])
				return false;
	}
	return true;
}

/* Each attempt has another hash, and those that follow the first few have more room. */
void pilots_write(const struct vec *hosts, struct image *image)
{
	const size_t start = image->lines.count, words = image_header(image)->bloom.words;

	for (uint32_t attempt = 0;; attempt++) {
		const uint64_t room = hosts->count * (1 + attempt / 4);
		struct bw_header *header;

		image->lines.count = start;
		image_alloc(image, pilots_lines(room, words));
		header = image_header(image);
		factors_draw(&header->lanes);
		header->pilots_line = start;
		header->table[BW_HOST4].line = start + lines_for(words * sizeof(uint16_t));
		header->table[BW_HOST4].buckets = slots_for(room);
		if (place(hosts, image))
			return;
	}
}

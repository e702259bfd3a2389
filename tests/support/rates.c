// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "report/terminal.h"
#include "support/rates.h"

#include <stdio.h>
#include <stdlib.h>

#include "image/lookup.h"

/* Each pattern is a permutation, so the keys from @keys on are absent. */
static uint32_t nth(enum pattern pattern, uint32_t index)
{
	if (pattern == PATTERN_RANDOM)
		return bw_hash_ipv4(index, BW_GOLDEN64);
	return pattern == PATTERN_STRIDED ? index << 8 | index >> 24 : index + 0x0b000000;
}

static struct bw_flow flow_of(enum bw_kind kind, uint32_t number)
{
	struct bw_flow flow = { .src = { { number } }, .family = kind % BW_FAMILIES };

	if (flow.family == BW_IPV6)
		flow.src = (struct bw_addr){ { 0x20010db8, 0, 0, number } };
	if (kind >= BW_TUPLE4) {
		flow.src.word[flow.family == BW_IPV6 ? 3 : 0] = 0xc6330000 | number >> 16;
		flow.dst.word[0] = flow.family == BW_IPV6 ? 0x20010db8 : 0xc0000201;
		flow.src_port = (uint16_t)number;
		flow.dst_port = 443;
		flow.protocol = BW_TCP;
		flow.flags = BW_FLOW_PORTS;
	}
	return flow;
}

#define TEXT_BYTES (sizeof("host00000000.example") - 1)

static const char *text_of(uint32_t number)
{
	static char text[] = "host00000000.example";

	for (size_t digit = 0; digit < 8; digit++)
		text[strlen("host") + digit] = "0123456789abcdef"[number >> (28 - 4 * digit) & 15];
	return text;
}

static bool holds(const struct bw_filter *filter, const struct rate_trial *trial, uint32_t index)
{
	const uint32_t number = nth(trial->pattern, index);
	const struct bw_flow flow = flow_of(trial->kind, number);

	return bw_outcome_drops(
		trial->kind == BW_TEXT ?
			bw_lookup_text(filter, text_of(number), TEXT_BYTES).outcome :
			filter_lookup(filter, &flow).outcome);
}

void rate_trial_run(struct rate_trial *trial)
{
	AUTO_LISTS struct vec lists = { 0 };
	AUTO_IMAGE struct image image = { 0 };
	struct list *list = vec_push(&lists, struct list);
	struct bw_filter filter = { 0 };
	struct build_notes notes;
	uint64_t positives = 0;

	*list = (struct list){ .name = "keys", .options.bogons = true };
	for (uint32_t i = 0; i < trial->keys; i++) {
		const struct bw_flow flow = flow_of(trial->kind, nth(trial->pattern, i));
		const struct entry entry = entry_from_flow(&flow);

		if (trial->kind == BW_TEXT)
			list_add_text(list, text_of(nth(trial->pattern, i)), TEXT_BYTES, i);
		else
			list_add(list, &entry, i);
	}
	if (image_build(&image, &lists, &(struct approx_request){ .rate = trial->rate }, &notes,
			&terminal))
		abort();
	filter.slot[BW_SLOT_LISTS] = image_view(&image);
	trial->missed = 0;
	for (uint32_t i = 0; i < trial->keys; i++)
		trial->missed += !holds(&filter, trial, i);
	for (uint64_t i = 0; i < trial->queries; i++)
		positives += holds(&filter, trial, trial->keys + i);
	trial->measured = (double)positives / (double)trial->queries;
	trial->size_over_classic = (double)approx_bits(&image_header(&image)->approx) /
				   classic_bits(trial->keys, trial->rate);
}

const char *rate_trial_keys(const struct rate_trial *trial)
{
	static const char *const kinds[] = { "IPv4", "IPv6", "IPv4 tuple", "IPv6 tuple", "text" };
	static const char *const patterns[] = { "random", "sequential", "strided" };
	static char name[32];

	snprintf(name, sizeof(name), "%s %s", patterns[trial->pattern], kinds[trial->kind]);
	return name;
}

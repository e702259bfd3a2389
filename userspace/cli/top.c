// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* `top`: the busiest sources and prefixes, estimated from samples. */
#include <sys/param.h>

#include "base/json.h"
#include "base/message.h"
#include "base/options.h"
#include "cli/commands.h"
#include "cli/numbers.h"
#include "cli/sampler.h"
#include "lists/syntax.h"
#include "report/talkers.h"

#define DURATION_DEFAULT (3 * BW_SECOND)
#define SHOWN_DEFAULT 10
#define SHOWN_MAX 1000000

enum {
	KEY_JSON = 0x100,
	KEY_COUNT,
	KEY_MIN_RATE,
	KEY_PREFIXES,
	KEY_PREFIX4,
	KEY_PREFIX6,
};

enum grouping {
	BY_SOURCE,
	BY_PREFIX,
	GROUPINGS,
};

struct traffic {
	struct bw_count total;
	struct talkers talkers[GROUPINGS];
};

struct top {
	struct sampler sampler;
	bool json;
	enum grouping entries; /* the other is printed as comments */
	uint64_t shown;
	uint64_t min_rate;
	unsigned int length[GROUPINGS][BW_FAMILIES];
	struct traffic passed;
	struct traffic dropped;
};

static void count_sample(struct sampler *sampler, const struct bw_sample *sample)
{
	struct top *top = (struct top *)sampler;
	struct traffic *traffic = bw_counter_drops(sample->counter) ? &top->dropped : &top->passed;
	const uint32_t bytes = MIN((uint64_t)sample->bytes * sample->weight, UINT32_MAX);
	struct bw_flow flow = sample->flow;

	if (sample->leaving)
		return;
	bw_flow_unmap_source(&flow);
	traffic->total.packets += sample->weight;
	traffic->total.bytes += bytes;
	for (enum grouping by = 0; by < GROUPINGS; by++) {
		flow.src = prefix_span(&flow.src, top->length[by][flow.family], flow.family).first;
		talkers_add(&traffic->talkers[by], &flow, sample->weight, bytes);
	}
}

static double per_second(const struct top *top, uint64_t count)
{
	return (double)count * BW_SECOND / (double)top->sampler.duration;
}

static void json_rates(const struct top *top, struct bw_count count)
{
	json_real("packets_per_second", per_second(top, count.packets));
	json_real("bits_per_second", per_second(top, 8 * count.bytes));
}

/* The figures are a comment, and with @comment so is @name. */
static void print_rates(const struct top *top, const char *name, bool comment,
			struct bw_count count)
{
	report("%s%-39s %s%10.0f packets/s %10.3f Mbit/s", comment ? "# " : "", name,
	       comment ? "" : "# ", per_second(top, count.packets),
	       per_second(top, 8 * count.bytes) / 1e6);
}

static void print_busiest(const struct top *top, struct talkers *talkers, enum grouping by)
{
	AUTO_VEC struct vec busiest = { 0 };
	const struct talker *talker;

	talkers_rank(talkers, top->shown, &busiest);
	vec_for_each(talker, &busiest) {
		const enum bw_family family = talker->family;
		const struct entry entry = entry_from_span(
			prefix_span(&talker->addr, top->length[by][family], family), family);

		if (per_second(top, talker->count.packets) < (double)top->min_rate)
			break;
		if (top->json) {
			json_object(NULL);
			json_string("entry", entry_format(&entry).text);
			json_rates(top, talker->count);
			json_object_end();
		} else {
			print_rates(top, entry_format(&entry).text, by != top->entries,
				    talker->count);
		}
	}
}

static void print_traffic(const struct top *top, const char *name, struct traffic *traffic)
{
	if (!top->json) {
		print_rates(top, name, true, traffic->total);
		for (enum grouping by = 0; by < GROUPINGS; by++)
			print_busiest(top, &traffic->talkers[by], by);
		return;
	}
	json_object(name);
	json_rates(top, traffic->total);
	for (enum grouping by = 0; by < GROUPINGS; by++) {
		json_array(by == BY_SOURCE ? "sources" : "prefixes");
		print_busiest(top, &traffic->talkers[by], by);
		json_array_end();
	}
	json_object_end();
}

static void print_top(struct top *top)
{
	const uint32_t fates = top->sampler.fates;

	if (top->json) {
		json_object(NULL);
		json_real("seconds", (double)top->sampler.duration / BW_SECOND);
	}
	if (fates & (BW_FATE_PASSED | BW_FATE_COUNTED))
		print_traffic(top, fates & BW_FATE_PASSED ? "passed" : "counted", &top->passed);
	if (fates & BW_FATE_DROPPED)
		print_traffic(top, "dropped", &top->dropped);
	if (top->json)
		json_object_end();
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
	struct top *top = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &top->sampler;
		return 0;
	case KEY_JSON:
		top->json = true;
		return 0;
	case KEY_COUNT:
		top->shown = count_argument(state, argument, SHOWN_MAX);
		return 0;
	case KEY_MIN_RATE:
		top->min_rate = count_argument(state, argument, UINT32_MAX);
		return 0;
	case KEY_PREFIXES:
		top->entries = BY_PREFIX;
		return 0;
	case KEY_PREFIX4:
	case KEY_PREFIX6:
		top->length[BY_PREFIX][key - KEY_PREFIX4] =
			count_argument(state, argument, family_bits(key - KEY_PREFIX4));
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

int command_top(int argc, char **argv)
{
	static const struct argp_option options[] = {
		{ "count", KEY_COUNT, "N", 0, "Show the N busiest of each kind (default 10)", 0 },
		{ "min-rate", KEY_MIN_RATE, "N", 0, "Show none under N packets a second", 0 },
		{ "prefixes", KEY_PREFIXES, NULL, 0, "Make the prefixes the entries", 0 },
		{ "prefix4", KEY_PREFIX4, "LENGTH", 0, "The IPv4 prefixes' length (default 24)",
		  0 },
		{ "prefix6", KEY_PREFIX6, "LENGTH", 0, "The IPv6 prefixes' length (default 64)",
		  0 },
		{ "json", KEY_JSON, NULL, 0, "Print JSON", 0 },
		{ 0 },
	};
	static const struct argp_child children[] = { { .argp = &sampler_argp }, { 0 } };
	static const struct argp argp = {
		.options = options,
		.parser = parse,
		.doc = "Sample packets for three seconds, and show the busiest sources and prefixes among those passed and those dropped. To `add -` the sources are entries, and the rest is comments.\v"
		       "Example:\n  bloomwall top --for 1s --passed --min-rate 10k | bloomwall add --for 10m -",
		.children = children,
	};
	struct top top = {
		.sampler = { .duration = DURATION_DEFAULT, .take = count_sample },
		.shown = SHOWN_DEFAULT,
		.length = { [BY_SOURCE] = { 32, 128 }, [BY_PREFIX] = { 24, 64 } },
	};

	options_parse(&argp, argc, argv, 0, NULL, &top);
	top.sampler.fates = top.sampler.fates ?: BW_FATE_PASSED | BW_FATE_DROPPED;
	if (sampler_run(&top.sampler))
		return EXIT_ERROR;
	print_top(&top);
	return EXIT_OK;
}

// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <inttypes.h>
#include <sys/param.h>

#include "cli/commands.h"
#include "cli/query.h"
#include "image/probes.h"
#include "report/json.h"
#include "report/names.h"
#include "report/terminal.h"

#define COLUMNS 64
#define CELLS_MAX (16 * COLUMNS)

/* A tuple is looked up twice: by its source, and whole. */
struct probes {
	uint32_t count;
	bool any_key_set; /* all the bits of one of them are set */
	uint64_t bit[2 * APPROX_HASHES_MAX];
};

static bool is_set(const struct bit_strip *strip, uint64_t bit)
{
	return bit_strip_count(strip, bit, bit + 1);
}

static uint64_t hash_of(const struct bit_strip *strip, const struct query *query, enum bw_kind kind)
{
	const struct bw_header *header = bw_view_header(strip->image);

	if (kind == BW_TEXT && strip->approximate)
		return bw_approx_hash_text(header, query->key, strlen(query->key));
	if (kind == BW_TEXT)
		return bw_key_text(query->key, strlen(query->key), header->seed).hash;
	if (strip->approximate)
		return bw_approx_hash(header, &query->flow, kind);
	return bw_key_exact(header, &query->flow, kind).hash;
}

static void add_probes(struct probes *probes, const struct bit_strip *strip,
		       const struct query *query, enum bw_kind kind)
{
	uint32_t next = probes->count;

	if (!bit_strip_serves(strip, kind))
		return;
	probes->count +=
		bit_strip_probes(strip, kind, hash_of(strip, query, kind), probes->bit + next);
	while (next < probes->count && is_set(strip, probes->bit[next]))
		next++;
	probes->any_key_set |= next == probes->count;
}

static struct probes probes_of(const struct bit_strip *strip, const struct query *query)
{
	struct probes probes = { 0 };

	if (query->key)
		add_probes(&probes, strip, query,
			   query->text ? BW_TEXT : BW_HOST4 + query->flow.family);
	if (query->key && query->flow.protocol)
		add_probes(&probes, strip, query, BW_TUPLE4 + query->flow.family);
	return probes;
}

static const char *cell_of(const struct bit_strip *strip, const struct probes *probes,
			   uint64_t first, uint64_t end)
{
	static const char *const shades[] = { "·", "░", "▒", "▓", "█" };
	const uint64_t set = bit_strip_count(strip, first, end);
	const char *mark = NULL;

	for (uint32_t i = 0; i < probes->count; i++) {
		if (probes->bit[i] < first || probes->bit[i] >= end)
			continue;
		if (!is_set(strip, probes->bit[i]))
			return "0";
		mark = "1";
	}
	return mark ?: shades[howmany(set * (ARRAY_SIZE(shades) - 1), end - first)];
}

static void draw(const struct bit_strip *strip, const struct probes *probes)
{
	const uint64_t bits = strip->fill.bits, per_cell = howmany(bits, CELLS_MAX);

	for (uint64_t first = 0, cell = 0; first < bits; first += per_cell, cell++) {
		if (cell % COLUMNS == 0)
			printf("%s%12" PRIu64 " ", cell ? "\n" : "", first);
		fputs(cell_of(strip, probes, first, MIN(first + per_cell, bits)), stdout);
	}
	putchar('\n');
	if (per_cell == 1)
		report("Each cell is one bit: █ set, · clear.");
	else
		report("Each cell is %" PRIu64 " bits: · none set, then ░ ▒ ▓ █ by quarters.",
		       per_cell);
}

static const char *explain(const struct bit_strip *strip, const struct probes *probes,
			   const struct query *query)
{
	const uint32_t outcome = query->verdict.outcome;

	if (!probes->count)
		return "This filter holds no keys of that kind, so it is not asked.";
	if (!probes->any_key_set)
		return "A probed bit is clear, so this filter certainly does not hold the key.";
	if (strip->approximate)
		return "Every probed bit is set: the key is listed, or other keys set those bits and this is a false positive. An approximate filter cannot tell which.";
	if (outcome == BW_FALSE_POSITIVE)
		return "Every probed bit is set, but by other keys: a false positive, which the exact table cleared.";
	return "Every probed bit is set, so the exact table is asked, and it decides.";
}

static void show_text(const struct bit_strip *strip, const struct probes *probes,
		      const struct query *query)
{
	report("%s: m = %" PRIu64 " bits, k = %u, %.1f%% set, false-positive rate %.3g%%",
	       strip->approximate ? "Approximate filter" : "Bloom filter before the exact tables",
	       strip->fill.bits, strip->fill.hashes, strip->fill.share * 100,
	       strip->fill.rate * 100);
	draw(strip, probes);
	if (probes->count)
		fputs("Probes, marked 1 or 0 above:", stdout);
	for (uint32_t i = 0; i < probes->count; i++)
		printf(" bit %" PRIu64 " is %d%s", probes->bit[i], is_set(strip, probes->bit[i]),
		       i + 1 < probes->count ? "," : ".\n");
	if (query->key)
		report("%s", explain(strip, probes, query));
}

static void show_json(const struct bit_strip *strip, const struct probes *probes,
		      const struct query *query)
{
	json_object(NULL);
	json_bool("approximate", strip->approximate);
	fill_json_members(strip->fill);
	json_array("probes");
	for (uint32_t i = 0; i < probes->count; i++) {
		json_object(NULL);
		json_uint("bit", probes->bit[i]);
		json_bool("set", is_set(strip, probes->bit[i]));
		json_object_end();
	}
	json_array_end();
	json_string("explanation", query->key ? explain(strip, probes, query) : NULL);
	json_object_end();
}

static unsigned int show_filters(const struct query *query)
{
	unsigned int shown = 0;

	for (int approximate = false; approximate <= true; approximate++) {
		const struct bit_strip strip = bit_strip_of(query_image(query), approximate);
		struct probes probes;

		if (!strip.fill.bits)
			continue;
		probes = probes_of(&strip, query);
		(query->json ? show_json : show_text)(&strip, &probes, query);
		shown++;
	}
	return shown;
}

static const char *decided_by(const struct query *query)
{
	if (query->verdict.outcome == BW_BANNED)
		return "a live ban";
	return query->verdict.outcome == BW_ALLOWED ? "an allowance" : query_list(query);
}

int command_inspect(int argc, char **argv)
{
	AUTO_QUERY struct query query = { 0 };

	if (query_open(
		    &query, "[KEY]",
		    "Draw the Bloom filter's bits, and with a KEY mark its probes and explain the verdict.\v"
		    "Example:\n  bloomwall build --bits 64 --hashes 3 ten.txt -o tiny.bloom\n  bloomwall inspect --filter tiny.bloom 203.0.113.7",
		    argc, argv))
		return EXIT_ERROR;
	if (query.json) {
		json_object(NULL);
		json_string("key", query.key);
		json_string("verdict", query.key ? query_verdict_name(&query) : NULL);
		json_array("filters");
		show_filters(&query);
		json_array_end();
		json_object_end();
		return EXIT_OK;
	}
	if (!show_filters(&query))
		report("There are no Bloom bits: prefixes and ranges do without them.");
	if (query.key)
		report("%s\t%s%s%s", query.key, query_verdict_name(&query),
		       decided_by(&query) ? "\tby " : "", decided_by(&query) ?: "");
	return EXIT_OK;
}

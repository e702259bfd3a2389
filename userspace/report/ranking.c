// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "report/ranking.h"

#include <sys/param.h>

#include "limit/traffic.h"
#include "lists/syntax.h"
#include "report/json.h"
#include "report/names.h"
#include "report/terminal.h"

const char *const rank_by_names[RANK_BYS] = { "source", "destination", "port", "source-port" };

/* A row of a table by port. It takes the place of an IPv4 address in struct talkers. */
union port_key {
	struct {
		uint16_t port;
		uint8_t protocol;
		enum __attribute__((packed)) {
			HAS_PORT,
			NO_PORT,
			LATER_FRAGMENT
		} kind;
	};
	uint32_t word;
};

struct table {
	const struct ranking_options *options;
	double seconds;
	bool of_prefixes;
};

static bool is_by_address(const struct ranking_options *options)
{
	return options->by == RANK_BY_SOURCE || options->by == RANK_BY_DESTINATION;
}

static union port_key port_key_of(const struct bw_flow *flow, enum rank_by by)
{
	union port_key key = { .protocol = flow->protocol, .kind = NO_PORT };

	if (flow->flags & BW_FLOW_PORTS) {
		key.kind = HAS_PORT;
		key.port = by == RANK_BY_PORT ? flow->dst_port : flow->src_port;
	} else if (bw_flow_traffic(flow) & BW_TRAFFIC_FRAGMENTS) {
		key.kind = LATER_FRAGMENT;
	}
	return key;
}

void ranking_add(struct ranking *ranking, const struct ranking_options *options,
		 const struct bw_sample *sample)
{
	const uint32_t bytes = MIN((uint64_t)sample->bytes * sample->weight, UINT32_MAX);
	struct bw_flow row = sample->flow; /* its source is what talkers_add() counts by */

	ranking->total.packets += sample->weight;
	ranking->total.bytes += bytes;
	if (!is_by_address(options))
		row = (struct bw_flow){ .src = { { port_key_of(&row, options->by).word } } };
	else if (options->by == RANK_BY_DESTINATION)
		row.src = row.dst;
	bw_flow_unmap_source(&row);
	talkers_add(&ranking->singles, &row, sample->weight, bytes);
	if (!is_by_address(options))
		return;
	row.src = prefix_span(&row.src, options->prefix_length[row.family], row.family).first;
	talkers_add(&ranking->prefixes, &row, sample->weight, bytes);
}

static char *row_name(const struct table *table, const struct talker *row)
{
	const union port_key key = { .word = row->addr.word[0] };

	if (is_by_address(table->options)) {
		const unsigned int length = table->of_prefixes ?
						    table->options->prefix_length[row->family] :
						    family_bits(row->family);
		const struct entry entry =
			entry_from_span(prefix_span(&row->addr, length, row->family), row->family);

		return must_printf("%s", entry_format(&entry).text);
	}
	if (key.kind == HAS_PORT)
		return must_printf("%s/%u", protocol_format(key.protocol).text, key.port);
	return must_printf("%s%s", protocol_format(key.protocol).text,
			   key.kind == LATER_FRAGMENT ? " fragments" : "");
}

static void json_rates(struct bw_count count, double seconds)
{
	json_real("packets_per_second", (double)count.packets / seconds);
	json_real("bits_per_second", (double)count.bytes * 8 / seconds);
}

/* The figures are a comment, and with @comment so is @name. */
static void print_rates(const char *name, bool comment, struct bw_count count, double seconds)
{
	report("%s%-39s %s%10.0f packets/s %10.3f Mbit/s", comment ? "# " : "", name,
	       comment ? "" : "# ", (double)count.packets / seconds,
	       (double)count.bytes * 8 / seconds / 1e6);
}

/* Only a source is something to ban, so every other row is a comment to `add -`. */
static void print_row(const struct table *table, const struct talker *row)
{
	const struct ranking_options *options = table->options;
	AUTO_FREE char *name = row_name(table, row);

	if (!options->json) {
		print_rates(name,
			    options->by != RANK_BY_SOURCE ||
				    table->of_prefixes != options->prefixes_are_entries,
			    row->count, table->seconds);
		return;
	}
	json_object(NULL);
	json_string("entry", name);
	json_rates(row->count, table->seconds);
	json_object_end();
}

static void print_left_out(const struct table *table, const char *name, size_t rows,
			   struct bw_count rest)
{
	AUTO_FREE char *label = table->options->json ? must_printf("other_%s", name) :
						       must_printf("other %s: %zu", name, rows);

	if (table->options->json) {
		json_object(label);
		json_uint("count", rows);
		json_rates(rest, table->seconds);
		json_object_end();
	} else if (rows) {
		print_rates(label, true, rest, table->seconds);
	}
}

static void print_table(const struct table *table, const char *name, struct talkers *talkers,
			struct bw_count rest)
{
	AUTO_VEC struct vec busiest = { 0 };
	size_t left_out = talkers_rank(talkers, table->options->rows, &busiest);
	const struct talker *row;

	if (table->options->json)
		json_array(name);
	vec_for_each(row, &busiest) {
		if ((double)row->count.packets / table->seconds < (double)table->options->min_rate)
			break;
		print_row(table, row);
		left_out--;
		rest.packets -= row->count.packets;
		rest.bytes -= row->count.bytes;
	}
	if (table->options->json)
		json_array_end();
	print_left_out(table, name, left_out, rest);
}

void ranking_print(struct ranking *ranking, const struct ranking_options *options,
		   const char *title, double seconds)
{
	static const char *const names[RANK_BYS] = { "sources", "destinations", "ports", "ports" };

	if (options->json) {
		json_object(title);
		json_rates(ranking->total, seconds);
	} else {
		print_rates(title, true, ranking->total, seconds);
	}
	print_table(&(struct table){ options, seconds, false }, names[options->by],
		    &ranking->singles, ranking->total);
	if (is_by_address(options))
		print_table(&(struct table){ options, seconds, true }, "prefixes",
			    &ranking->prefixes, ranking->total);
	if (options->json)
		json_object_end();
}

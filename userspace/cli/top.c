// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* `top`: the busiest sources, destinations or ports, estimated from samples. */
#include "base/json.h"
#include "base/options.h"
#include "cli/commands.h"
#include "cli/numbers.h"
#include "cli/sampler.h"
#include "limit/traffic.h"
#include "limits/limit.h"
#include "links/link.h"
#include "report/ranking.h"
#include "report/terminal.h"

#define DURATION_DEFAULT (3 * BW_SECOND)
#define ROWS_DEFAULT 10
#define ROWS_MAX 1000000

enum {
	KEY_INTERFACE = 'i',
	KEY_JSON = 0x100,
	KEY_BY,
	KEY_TRAFFIC,
	KEY_PORTS,
	KEY_SOURCE_PORTS,
	KEY_COUNT,
	KEY_MIN_RATE,
	KEY_PREFIXES,
	KEY_PREFIX4,
	KEY_PREFIX6,
};

struct top {
	struct sampler sampler;
	struct ranking_options options;

	/* Which packets it counts. */
	uint32_t traffic; /* enum bw_traffic */
	struct limit_ports ports;
	struct limit_ports source_ports;
	const char *interface_name; /* or NULL */
	uint32_t interface;
	struct vec links;

	struct ranking passed;
	struct ranking dropped;
};

static bool ports_hold(const struct limit_ports *ports, const struct bw_flow *flow, uint16_t port)
{
	for (size_t i = 0; flow->flags & BW_FLOW_PORTS && i < ports->count; i++) {
		const struct port_range *range = &ports->range[i];

		if (range->protocol == flow->protocol && range->first <= port &&
		    port <= range->last)
			return true;
	}
	return !ports->count;
}

/* Native XDP sees the packets of a bond or a bridge on the interfaces beneath it. */
static bool came_by_interface(const struct top *top, uint32_t index)
{
	while (index && index != top->interface) {
		const struct link *link = links_at(&top->links, index);

		index = link ? link->master : 0;
	}
	return index;
}

static void count_sample(struct sampler *sampler, const struct bw_sample *sample)
{
	struct top *top = (struct top *)sampler;
	const struct bw_flow *flow = &sample->flow;

	if (sample->leaving || !(bw_flow_traffic(flow) & top->traffic) ||
	    !ports_hold(&top->ports, flow, flow->dst_port) ||
	    !ports_hold(&top->source_ports, flow, flow->src_port) ||
	    (top->interface && !came_by_interface(top, sample->ifindex)))
		return;
	ranking_add(bw_counter_drops(sample->counter) ? &top->dropped : &top->passed, &top->options,
		    sample);
}

static int find_interface(struct top *top)
{
	const struct link *link;

	if (links_list(&top->links, &terminal))
		return -1;
	link = links_find(&top->links, top->interface_name, &terminal);
	if (!link)
		return -1;
	top->interface = link->index;
	return 0;
}

static void print_top(struct top *top)
{
	const double seconds = (double)top->sampler.duration / BW_SECOND;
	const uint32_t fates = top->sampler.fates;

	if (top->options.json) {
		json_object(NULL);
		json_real("seconds", seconds);
	}
	if (fates & (BW_FATE_PASSED | BW_FATE_COUNTED))
		ranking_print(&top->passed, &top->options,
			      fates & BW_FATE_PASSED ? "passed" : "counted", seconds);
	if (fates & BW_FATE_DROPPED)
		ranking_print(&top->dropped, &top->options, "dropped", seconds);
	if (top->options.json)
		json_object_end();
}

static const char *by_parse(const char *text, enum rank_by *by)
{
	for (*by = 0; *by < RANK_BYS; ++*by)
		if (!strcmp(text, rank_by_names[*by]))
			return NULL;
	return "write source, destination, port or source-port";
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
	struct top *top = state->input;
	struct ranking_options *options = &top->options;
	const char *mistake = NULL;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &top->sampler;
		break;
	case KEY_BY:
		mistake = by_parse(argument, &options->by);
		break;
	case KEY_TRAFFIC:
		mistake = traffic_parse(argument, &top->traffic);
		break;
	case KEY_PORTS:
		mistake = limit_ports_parse(argument, &top->ports);
		break;
	case KEY_SOURCE_PORTS:
		mistake = limit_ports_parse(argument, &top->source_ports);
		break;
	case KEY_INTERFACE:
		top->interface_name = argument;
		break;
	case KEY_JSON:
		options->json = true;
		break;
	case KEY_COUNT:
		options->rows = count_argument(state, argument, ROWS_MAX);
		break;
	case KEY_MIN_RATE:
		options->min_rate = count_argument(state, argument, UINT32_MAX);
		break;
	case KEY_PREFIXES:
		options->prefixes_are_entries = true;
		break;
	case KEY_PREFIX4:
	case KEY_PREFIX6:
		options->prefix_length[key - KEY_PREFIX4] =
			count_argument(state, argument, family_bits(key - KEY_PREFIX4));
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	if (mistake)
		argp_error(state, "\"%s\": %s", argument, mistake);
	return 0;
}

int command_top(int argc, char **argv)
{
	static const struct argp_option options[] = {
		{ "by", KEY_BY, "WHAT", 0,
		  "Add up by source (the default), destination, port or source-port", 0 },
		{ "traffic", KEY_TRAFFIC, "KIND", 0, "Count only syn, udp, icmp or fragments", 0 },
		{ "ports", KEY_PORTS, "PORTS", OPTION_ADDS_UP,
		  "Count only packets to these, such as tcp/22,udp/53", 0 },
		{ "source-ports", KEY_SOURCE_PORTS, "PORTS", OPTION_ADDS_UP,
		  "Count only packets from these", 0 },
		{ "interface", KEY_INTERFACE, "IFACE", 0, "Count only what arrives there", 0 },
		{ "count", KEY_COUNT, "N", 0, "Show the N busiest of each kind (default 10)", 0 },
		{ "min-rate", KEY_MIN_RATE, "N", 0, "Show none under N packets a second", 0 },
		{ "prefixes", KEY_PREFIXES, NULL, 0,
		  "For `add -`, make the prefixes the entries, and not the sources", 0 },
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
		.doc = "Sample arriving packets for three seconds, and show the busiest sources, destinations or ports among those passed and those dropped.\v"
		       "Example:\n  bloomwall top --for 1s --by source-port --traffic udp",
		.children = children,
	};
	struct top top = {
		.sampler = { .duration = DURATION_DEFAULT, .take = count_sample },
		.options = { .rows = ROWS_DEFAULT, .prefix_length = { 24, 64 } },
		.traffic = BW_TRAFFIC_ALL,
	};
	bool failed;

	options_parse(&argp, argc, argv, 0, NULL, &top);
	top.sampler.fates = top.sampler.fates ?: BW_FATE_PASSED | BW_FATE_DROPPED;
	failed = (top.interface_name && find_interface(&top)) || sampler_run(&top.sampler);
	if (!failed)
		print_top(&top);
	vec_free(&top.links);
	return failed ? EXIT_ERROR : EXIT_OK;
}

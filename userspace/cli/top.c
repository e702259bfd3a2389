// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* `top`: the busiest sources, destinations or ports, estimated from samples. */
#include "cli/commands.h"
#include "cli/sampler.h"
#include "cli/shared_options.h"
#include "limit/traffic.h"
#include "limits/limit.h"
#include "links/link.h"
#include "report/json.h"
#include "report/ranking.h"
#include "report/terminal.h"

#define DURATION_DEFAULT (3 * BW_SECOND)
#define ROWS_DEFAULT 10
#define ROWS_MAX 1000000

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

static void read_option(void *target, const char *name, char *value)
{
	struct top *top = target;
	const char *mistake;

	if (!strcmp(name, "by"))
		mistake = by_parse(value, &top->options.by);
	else if (!strcmp(name, "traffic"))
		mistake = traffic_parse(value, &top->traffic);
	else
		mistake = limit_ports_parse(value, strcmp(name, "ports") ? &top->source_ports :
									   &top->ports);
	if (mistake)
		usage_fail("\"%s\": %s", value, mistake);
}

int command_top(int argc, char **argv)
{
	static const char doc[] =
		"Sample arriving packets for three seconds, and show the busiest sources, destinations or ports among those passed and those dropped.\v"
		"Example:\n  bloomwall top --for 1s --by source-port --traffic udp";
	struct top top = {
		.sampler = { .duration = DURATION_DEFAULT, .take = count_sample },
		.options = { .rows = ROWS_DEFAULT, .prefix_length = { 24, 64 } },
		.traffic = BW_TRAFFIC_ALL,
	};
	struct ranking_options *options = &top.options;
	bool failed;

	option_call("by", "WHAT", read_option, &top,
		    "Add up by source (the default), destination, port or source-port");
	option_call("traffic", "KIND", read_option, &top, "Count only syn, udp, icmp or fragments");
	option_call("ports", "PORTS", read_option, &top,
		    "Count only packets to these, such as tcp/22,udp/53")
		->adds_up = true;
	option_call("source-ports", "PORTS", read_option, &top, "Count only packets from these")
		->adds_up = true;
	option_text("interface", "IFACE", &top.interface_name, "Count only what arrives there")
		->letter = 'i';
	option_count("count", "N", &options->rows, ROWS_MAX,
		     "Show the N busiest of each kind (default 10)");
	option_count("min-rate", "N", &options->min_rate, UINT32_MAX,
		     "Show none under N packets a second");
	option_flag("prefixes", &options->prefixes_are_entries,
		    "For `add -`, make the prefixes the entries, and not the sources");
	option_count("prefix4", "LENGTH", &options->prefix_length[BW_IPV4], family_bits(BW_IPV4),
		     "The IPv4 prefixes' length (default 24)");
	option_count("prefix6", "LENGTH", &options->prefix_length[BW_IPV6], family_bits(BW_IPV6),
		     "The IPv6 prefixes' length (default 64)");
	option_json(&options->json);
	options_sampler(&top.sampler);
	options_parse(argc, argv, NULL, doc);
	top.sampler.fates = top.sampler.fates ?: BW_FATE_PASSED | BW_FATE_DROPPED;
	failed = (top.interface_name && find_interface(&top)) || sampler_run(&top.sampler);
	if (!failed)
		print_top(&top);
	vec_free(&top.links);
	return failed ? EXIT_ERROR : EXIT_OK;
}

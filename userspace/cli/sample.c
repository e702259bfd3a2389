// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "cli/sample.h"

#include "base/memory.h"
#include "base/units.h"
#include "lists/syntax.h"
#include "report/json.h"
#include "report/names.h"
#include "report/terminal.h"

/* RFC 3339 in UTC, to the millisecond. */
static struct short_text time_format(uint64_t since_boot)
{
	struct short_text out;
	struct timespec now;
	uint64_t then;
	time_t seconds;

	clock_gettime(CLOCK_REALTIME, &now);
	then = now.tv_sec * BW_SECOND + now.tv_nsec - (bw_now() - since_boot);
	seconds = (time_t)(then / BW_SECOND);
	sprintf(out.text + strftime(out.text, sizeof(out.text), "%FT%T", gmtime(&seconds)),
		".%03uZ", (unsigned int)(then % BW_SECOND / 1000000));
	return out;
}

static const char *reason_name(uint32_t counter)
{
	static const char *const names[] = {
		[BW_CLEAR] = "clear",	[BW_FALSE_POSITIVE] = "clear",	  [BW_ALLOWED] = "allowed",
		[BW_BANNED] = "banned", [BW_APPROXIMATE] = "approximate",
	};

	if (counter < ARRAY_SIZE(names) && names[counter])
		return names[counter];
	if (!bw_counter_drops(counter))
		return "counted";
	return counter < BW_COUNTER_LIMITS ? "listed" : "limited";
}

void sample_json(const struct bw_sample *sample, const char *interface, const char *name)
{
	const bool by_limit = sample->counter >= BW_COUNTER_LIMITS;
	const struct bw_flow *flow = &sample->flow;

	json_object(NULL);
	json_string("time", time_format(sample->time).text);
	json_string("interface", interface);
	json_string("protocol", protocol_format(flow->protocol).text);
	json_string("source", address_format(&flow->src, flow->family).text);
	json_string("destination", address_format(&flow->dst, flow->family).text);
	if (flow->flags & BW_FLOW_PORTS) {
		json_uint("source_port", flow->src_port);
		json_uint("destination_port", flow->dst_port);
	} else {
		json_null("source_port");
		json_null("destination_port");
	}
	json_bool("dropped", bw_counter_drops(sample->counter));
	json_string("reason", reason_name(sample->counter));
	json_string("list", *name && !by_limit ? name : NULL);
	json_string("limit", *name && by_limit ? name : NULL);
	json_object_end();
}

void sample_text(const struct bw_sample *sample, const char *interface, const char *name)
{
	const struct bw_flow *flow = &sample->flow;
	const struct entry entry = entry_from_flow(flow);
	const char *joint = sample->counter < BW_COUNTER_LIMITS ? " in " : " by ";
	AUTO_FREE char *portless = NULL;

	if (!entry.scope.protocol)
		portless = must_printf("%s %s -> %s", protocol_format(flow->protocol).text,
				       address_format(&flow->src, flow->family).text,
				       address_format(&flow->dst, flow->family).text);
	report("%s\t%s\t%s\t%s%s%s", time_format(sample->time).text, interface,
	       portless ?: entry_format(&entry).text, reason_name(sample->counter),
	       *name ? joint : "", name);
}

// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* `monitor`: an even sample of the packets, one a line. */
#include <net/if.h>
#include <sys/file.h>

#include "base/options.h"
#include "cli/commands.h"
#include "cli/sample.h"
#include "cli/sampler.h"
#include "image/image.h"
#include "kernel/limiter.h"
#include "report/picker.h"
#include "report/terminal.h"

#define RATE_DEFAULT 100
#define RATE_MAX 100000

struct monitor {
	struct sampler sampler;
	struct picker picker;
	bool json;
	uint64_t left;	   /* samples still to print */
	uint64_t sequence; /* of the swap that @names is up to date with */
	/* By counter. That of a list or limit that is gone stays, for samples still in the ring. */
	char (*names)[BW_NAME_BYTES];
};

static void learn_names(struct monitor *monitor)
{
	const uint64_t sequence = BW_ACQUIRE(monitor->sampler.instance.state->sequence);
	AUTO_SLOTS struct slots slots = { 0 };
	const struct bw_view *image = &slots.filter.slot[BW_SLOT_LISTS];
	const struct bw_list_info *infos;
	const struct limiter *limiter;

	if (sequence == monitor->sequence || flock(monitor->sampler.instance.directory, LOCK_SH))
		return;
	if (!slots_open(&monitor->sampler.instance, &slots, &terminal))
		monitor->sequence = sequence;
	instance_unlock(&monitor->sampler.instance);
	for (uint32_t list = view_lists(image, &infos); list; list--)
		memcpy(monitor->names[bw_view_header(image)->counter[list] % BW_COUNTERS],
		       infos[list - 1].name, BW_NAME_BYTES - 1);
	limiter = slots_limiter(&slots);
	for (uint32_t i = 0; i < limiter_count(limiter); i++)
		memcpy(monitor->names[limiter->rules.limit[i].counter], limiter->limit[i].name,
		       BW_NAME_BYTES - 1);
}

static void print_sample(const struct monitor *monitor, const struct bw_sample *sample)
{
	char interface[IF_NAMESIZE];

	if (!if_indextoname(sample->ifindex, interface))
		sprintf(interface, "#%u", sample->ifindex);
	(monitor->json ? sample_json : sample_text)(sample, interface,
						    monitor->names[sample->counter % BW_COUNTERS]);
}

static void offer_sample(struct sampler *sampler, const struct bw_sample *sample)
{
	struct monitor *monitor = (struct monitor *)sampler;

	learn_names(monitor);
	picker_offer(&monitor->picker, sample);
}

static bool print_second(struct sampler *sampler)
{
	struct monitor *monitor = (struct monitor *)sampler;
	AUTO_VEC struct vec picked = picker_end_second(&monitor->picker, monitor->left);
	const struct bw_sample *sample;

	vec_for_each(sample, &picked)
		print_sample(monitor, sample);
	fflush(stdout);
	monitor->left -= picked.count;
	return monitor->left;
}

int command_monitor(int argc, char **argv)
{
	static const char doc[] =
		"Show an even sample of the packets as they arrive, by default the dropped ones: time, interface, tuple and reason.\v"
		"Example:\n  bloomwall monitor --rate 10 --for 1m\n  bloomwall monitor --counted";
	AUTO_FREE void *names = must_calloc(BW_COUNTERS, BW_NAME_BYTES);
	struct monitor monitor = { .sampler = { .take = offer_sample, .each_second = print_second },
				   .picker = { .rate = RATE_DEFAULT },
				   .left = UINT64_MAX,
				   .names = names };

	option_flag("json", &monitor.json, "Print one JSON object a line");
	option_count("rate", "N", &monitor.picker.rate, RATE_MAX,
		     "Take up to N samples a second (default 100)");
	option_count("count", "N", &monitor.left, UINT32_MAX, "Stop after N samples");
	options_sampler(&monitor.sampler);
	options_parse(argc, argv, NULL, doc);
	monitor.sampler.fates = monitor.sampler.fates ?: BW_FATE_DROPPED;
	return sampler_run(&monitor.sampler) ? EXIT_ERROR : EXIT_OK;
}

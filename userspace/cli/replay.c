// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/shared_options.h"
#include "cli/sources.h"
#include "config/limit_settings.h"
#include "kernel/counts.h"
#include "kernel/slot.h"
#include "limits/image.h"
#include "lists/syntax.h"
#include "report/capture.h"
#include "report/json.h"
#include "report/limits.h"
#include "report/names.h"
#include "report/terminal.h"

struct replay {
	struct sources sources;
	struct named_interface interface;
	const char *capture;
	struct vec limits; /* struct limit: those of --limit */
	struct limiter *limiter;
	uint64_t top;
	bool json;
	size_t dropped_sources;
	struct vec busiest; /* struct talker */
};

/* The limits are named 1, 2 and so on. */
static void read_limit(void *target, const char *name, char *keys)
{
	struct vec *limits = target;
	AUTO_FREE char *text = must_printf("%zu %s", limits->count + 1, keys);
	const char *problem = limit_parse(text, vec_push(limits, struct limit));

	if (problem)
		usage_fail("--%s: %s", name, problem);
}

/* In JSON, a row with a @member is an item of an array, and one without is named by @label. */
static void show_row(const struct replay *replay, const char *member, const char *label,
		     struct bw_count count, const char *mode)
{
	if (!replay->json) {
		report("  %-39s %12llu %14llu  %s", label, count.packets, count.bytes, mode ?: "");
		return;
	}
	json_object(member ? NULL : label);
	if (member)
		json_string(member, label);
	if (mode)
		json_string("mode", mode);
	count_json_members(count);
	json_object_end();
}

static void show_lists(const struct replay *replay, const struct bw_view *image,
		       const struct tally *tally)
{
	const struct bw_list_info *infos;
	const uint32_t count = view_lists(image, &infos);

	for (uint32_t i = 0; i < count; i++)
		show_row(replay, "name", infos[i].name, tally->list[i + 1],
			 list_mode_name(infos[i].mode));
}

static void show_limits(const struct replay *replay, const struct tally *tally)
{
	const struct limiter *limiter = replay->limiter;

	for (uint32_t i = 0; i < limiter_count(limiter); i++)
		show_row(replay, "name", limiter->limit[i].name,
			 limiter_hits(limiter, i, tally->of_counter),
			 limit_mode_name(&limiter->limit[i]));
}

static void show_sources(const struct replay *replay)
{
	const struct talker *source;

	vec_for_each(source, &replay->busiest)
		show_row(replay, "address", address_format(&source->addr, source->family).text,
			 source->count, NULL);
}

static void show_totals(const struct replay *replay, const struct tally *tally)
{
	const struct bw_count *of = tally->outcome;
	const struct bw_count dropped = count_sum(count_sum(of[BW_LISTED], tally->limited),
						  count_sum(of[BW_BANNED], of[BW_APPROXIMATE]));
	const struct {
		const char *name;
		struct bw_count count;
	} rows[] = {
		{ "total", tally->all },
		{ "dropped", dropped },
		{ "passed",
		  { tally->all.packets - dropped.packets, tally->all.bytes - dropped.bytes } },
		{ "banned", of[BW_BANNED] },
		{ "approximate", of[BW_APPROXIMATE] },
		{ "limited", tally->limited },
		{ "allowed", of[BW_ALLOWED] },
		{ "counted", of[BW_COUNTED] },
		{ "not_ip", tally->not_ip },
		{ "cut_off", tally->cut_off },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		if (replay->json || i < 3 || rows[i].count.packets)
			show_row(replay, NULL, rows[i].name, rows[i].count, NULL);
}

static void show(const struct replay *replay, const struct bw_view *image,
		 const struct tally *tally)
{
	if (!replay->json) {
		report("%-41s %12s %14s", "Capture:", "packets", "bytes");
		show_totals(replay, tally);
		report("By list:");
		show_lists(replay, image, tally);
		if (replay->limiter)
			report("By limit:");
		show_limits(replay, tally);
		report("Top sources, of %zu dropped:", replay->dropped_sources);
		show_sources(replay);
		return;
	}
	json_object(NULL);
	show_totals(replay, tally);
	json_array("lists");
	show_lists(replay, image, tally);
	json_array_end();
	json_array("limits");
	show_limits(replay, tally);
	json_array_end();
	json_uint("dropped_sources", replay->dropped_sources);
	json_array("top_sources");
	show_sources(replay);
	json_array_end();
	json_object_end();
}

static int run(struct replay *replay)
{
	AUTO_FREE struct tally *tally = must_calloc(1, sizeof(*tally));
	AUTO_IMAGE struct image image = { 0 };
	AUTO_SLOTS struct slots slots = { 0 };
	struct load_request request = { .limits = &replay->limits };
	struct vec limits;
	int result;

	if (sources_read(&replay->sources, &request))
		return -1;
	if (sources_any(&replay->sources) || replay->limits.count ?
		    load_preview(&request, &image, &terminal) :
		    slots_open_loaded(&slots, &terminal))
		return -1;
	if (image.lines.count)
		slots.filter.slot[BW_SLOT_LISTS] = image_view(&image);
	slots.filter.zones_off =
		named_interface_zones_off(&replay->interface, &slots.filter.slot[BW_SLOT_LISTS]);
	limits = view_limits(&slots.filter.slot[BW_SLOT_LISTS]);
	if (limits.count)
		replay->limiter = limiter_in_memory(&limits, NULL);
	result = capture_replay(replay->capture, &slots.filter, replay->limiter, tally);
	replay->dropped_sources = talkers_rank(&tally->dropped, replay->top, &replay->busiest);
	/* A capture that was cut short still has its packets so far. */
	if (!result || tally->all.packets)
		show(replay, &slots.filter.slot[BW_SLOT_LISTS], tally);
	vec_free(&replay->busiest);
	free(replay->limiter);
	return result;
}

int command_replay(int argc, char **argv)
{
	static const char doc[] =
		"Show what lists and limits would have dropped from a packet capture. With no LIST and no --limit, use the loaded lists, bans and limits.\v"
		"Example:\n  bloomwall replay attack.pcap ipsum.txt spamhaus-drop.txt";
	struct replay replay = { .top = 10 };
	struct operands files;
	int result;

	option_call("limit", "KEYS", read_limit, &replay.limits,
		    "Try this limit, such as 'traffic=syn rate=10/m', by the capture's clock")
		->adds_up = true;
	option_count("top", "N", &replay.top, UINT32_MAX,
		     "Show the N busiest dropped sources, not 10");
	option_json(&replay.json);
	options_sources(&replay.sources);
	option_interface(&replay.interface);
	files = options_parse(argc, argv, "CAPTURE [LIST...]", doc);
	if (!files.count)
		usage_fail("name the capture to read");
	replay.capture = files.at[0];
	sources_take(&replay.sources, files.at + 1, files.count - 1);
	if (replay.sources.given.global.allows.count && !sources_any(&replay.sources))
		usage_fail("--allow needs the lists that it is to be tried with");
	result = run(&replay);
	sources_free(&replay.sources);
	vec_free(&replay.limits);
	return result ? EXIT_ERROR : EXIT_OK;
}

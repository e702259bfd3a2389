// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/units.h"
#include "cli/commands.h"
#include "cli/shared_options.h"
#include "image/keys.h"
#include "image/measure.h"
#include "image/sizing.h"
#include "report/json.h"
#include "report/terminal.h"

#define ENTRIES_MAX 10000000000ULL
#define MEASURE_ENTRIES_MAX 250000000
#define MEASURE_STEPS 10
#define BAR_COLUMNS 40

struct plan {
	uint64_t entries;
	struct approx_request request;
	bool measure;
	bool json;
};

struct figures {
	const char *name;
	uint64_t entries;
	uint64_t bits;
	uint32_t hashes;
	double rate;
};

/* With k pinned, (1 - e^(-kn/m))^k = p is solved for m/n as it stands. */
static double classic_bits_per_key(const struct approx_request *request)
{
	if (!request->hashes)
		return classic_bits(1, request->rate);
	return -(double)request->hashes / log1p(-pow(request->rate, 1.0 / request->hashes));
}

static struct figures classic_figures(const struct plan *plan)
{
	const struct approx_request *request = &plan->request;
	struct figures f = { "classic", plan->entries, request->bits, request->hashes, 0 };

	if (!f.bits)
		f.bits = (uint64_t)ceil((double)f.entries * classic_bits_per_key(request));
	if (!f.entries)
		f.entries = (uint64_t)fmax((double)f.bits / classic_bits_per_key(request), 1);
	if (!f.hashes)
		f.hashes = classic_hashes(f.entries, f.bits);
	f.rate = classic_rate(f.entries, f.bits, f.hashes);
	return f;
}

/* The most keys for which this memory keeps the rate. */
static struct bw_approx plan_for_memory(const struct approx_request *request, uint64_t classic)
{
	uint64_t low = 1, high = classic + 1;

	while (low < high) {
		const uint64_t keys = high - (high - low) / 2;
		const struct bw_approx approx = approx_plan(keys, request);

		if (approx_model_rate(&approx) <= request->rate)
			low = keys;
		else
			high = keys - 1;
	}
	return approx_plan(low, request);
}

static void show_figures(const struct plan *plan, const struct figures *f)
{
	const double per_entry = (double)f->bits / (double)f->entries;

	if (!plan->json) {
		report("%-10s %12" PRIu64 " %14" PRIu64 " %11s %9.1f %4u %10.3g (%.3g%%)", f->name,
		       f->entries, f->bits, bytes_format((f->bits + 7) / 8).text, per_entry,
		       f->hashes, f->rate, f->rate * 100);
		return;
	}
	json_object(f->name);
	json_uint("entries", f->entries);
	json_uint("bits", f->bits);
	json_uint("bytes", (f->bits + 7) / 8);
	json_real("bits_per_entry", per_entry);
	json_uint("hashes", f->hashes);
	json_real("rate", f->rate);
	json_object_end();
}

static void show_exact(const struct plan *plan, uint64_t entries)
{
	const uint64_t ipv4 = keys_bytes(BW_HOST4, entries), ipv6 = keys_bytes(BW_HOST6, entries);

	if (plan->json) {
		json_object("exact");
		json_uint("ipv4_bytes", ipv4);
		json_uint("ipv6_bytes", ipv6);
		json_object_end();
	} else {
		report("Exact, with no false positives: %s for IPv4 hosts, %s for IPv6 hosts.",
		       bytes_format(ipv4).text, bytes_format(ipv6).text);
	}
}

/* The bar is the measured rate and the | the predicted one, on a scale that ends past the last. */
static void show_step(const struct measurement *step, double scale)
{
	const double measured = (double)step->positives / (double)step->queries;
	const long length = lround(measured / scale * BAR_COLUMNS);
	const long mark = lround(step->predicted / scale * BAR_COLUMNS);

	printf("%12" PRIu64 " %11.3g %11.3g  ", step->keys, step->predicted, measured);
	for (long column = 0; column <= 2 * BAR_COLUMNS && (column < length || column <= mark);
	     column++)
		fputs(column == mark ? "|" : column < length ? "█" : " ", stdout);
	putchar('\n');
}

static void show_measurements(const struct plan *plan, const struct bw_approx *approx)
{
	struct measurement steps[MEASURE_STEPS];

	approx_measure(approx, steps, MEASURE_STEPS);
	if (plan->json)
		json_array("measured");
	else
		report("%12s %11s %11s  █ measured on %" PRIu64 " absent keys, | predicted",
		       "entries", "predicted", "measured", steps->queries);
	for (size_t i = 0; i < MEASURE_STEPS; i++) {
		if (!plan->json) {
			show_step(&steps[i], steps[MEASURE_STEPS - 1].predicted * 1.1);
			continue;
		}
		json_object(NULL);
		json_uint("entries", steps[i].keys);
		json_real("predicted_rate", steps[i].predicted);
		json_real("rate", (double)steps[i].positives / (double)steps[i].queries);
		json_uint("queries", steps[i].queries);
		json_object_end();
	}
	if (plan->json)
		json_array_end();
}

static int show_plan(const struct plan *plan)
{
	const struct figures classic = classic_figures(plan);
	const struct bw_approx approx = plan->entries ?
						approx_plan(plan->entries, &plan->request) :
						plan_for_memory(&plan->request, classic.entries);
	const struct figures ours = { "bloomwall", approx.keys, approx_bits(&approx), approx.hashes,
				      approx_model_rate(&approx) };

	if (approx_check_plan(&approx, &plan->request, &terminal))
		return -1;
	if (plan->measure && approx.keys > MEASURE_ENTRIES_MAX)
		return error_fail(&terminal,
				  "--measure builds the filter, and takes at most 250M entries");
	if (plan->json)
		json_object(NULL);
	else
		report("%-10s %12s %14s %11s %9s %4s %10s", "", "entries (n)", "bits (m)", "memory",
		       "bits/key", "k", "rate (p)");
	show_figures(plan, &classic);
	show_figures(plan, &ours);
	if (!plan->json) {
		report("Classic: m = -n ln p / (ln 2)^2, k = (m/n) ln 2, p = (1 - e^(-kn/m))^k.");
		report("Bloomwall keeps a key's bits in %u cache line%s.", approx.key_lines,
		       plural(approx.key_lines));
	}
	show_exact(plan, approx.keys);
	if (plan->measure)
		show_measurements(plan, &approx);
	if (plan->json)
		json_object_end();
	return 0;
}

int command_plan(int argc, char **argv)
{
	static const char doc[] =
		"Size an approximate filter: from two of entries, memory and rate, find the third and k.\v"
		"Example:\n  bloomwall plan --entries 1M --rate 1% --measure";
	const char *memory = NULL, *rate = NULL;
	struct plan plan = { 0 };
	uint64_t bytes = 0;

	option_count("entries", "N", &plan.entries, ENTRIES_MAX,
		     "The number of keys, such as 250000 or 10M");
	option_text("memory", "SIZE", &memory, "The filter's size, such as 512KiB or 2MB");
	option_text("rate", "RATE", &rate, "The false-positive rate, such as 1e-4 or 1%");
	option_flag("measure", &plan.measure, "Build the filter, and measure its rate as it fills");
	option_json(&plan.json);
	options_approx_size(&plan.request);
	options_parse(argc, argv, NULL, doc);
	if (memory && (!bytes_parse(memory, &bytes) || bytes > APPROX_BITS_MAX / 8))
		usage_fail("--memory takes a size of up to 16GiB, such as 512KiB or 2MB");
	if (memory && plan.request.bits)
		usage_fail("give either --memory or --bits");
	if (memory)
		plan.request.bits = bytes * 8;
	if (rate && !share_parse(rate, RATE_LOWEST, RATE_HIGHEST, &plan.request.rate))
		usage_fail("a rate is from 1e-9 to 0.1, such as 1e-4 or 1%%");
	if ((plan.entries > 0) + (plan.request.bits > 0) + (plan.request.rate > 0) != 2)
		usage_fail("give two of --entries, --memory (or --bits) and --rate");
	return show_plan(&plan) ? EXIT_ERROR : EXIT_OK;
}

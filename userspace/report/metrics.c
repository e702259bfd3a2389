// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The Prometheus text format. */
#include "base/text.h"
#include "feeds/store.h"
#include "image/image.h"
#include "image/sizing.h"
#include "report/limits.h"
#include "report/names.h"
#include "report/status.h"

/* The samples of a family follow its heading, so this remembers the name. */
struct page {
	FILE *out;
	const char *family;
};

/* Names and values in turn. */
#define LABELS(...) ((const char *const[]){ __VA_ARGS__, NULL })

static void family(struct page *page, const char *name, const char *help)
{
	page->family = name;
	fprintf(page->out, "# HELP bloomwall_%s %s\n# TYPE bloomwall_%s %s\n", name, help, name,
		strstr(name, "_total") ? "counter" : "gauge");
}

static void print_label(FILE *out, const char *name, const char *value)
{
	AUTO_FREE char *text = text_escape(value, strlen(value));

	fprintf(out, "%s=\"", name);
	for (const char *at = text; *at; at++)
		fprintf(out, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
	fputc('"', out);
}

/* Prometheus holds every value as a double. */
static void sample(const struct page *page, const char *const *labels, double value)
{
	fprintf(page->out, "bloomwall_%s", page->family);
	for (const char *const *label = labels; label && *label; label += 2) {
		fputc(label == labels ? '{' : ',', page->out);
		print_label(page->out, label[0], label[1]);
	}
	fprintf(page->out, "%s %.16g\n", labels ? "}" : "", value);
}

static void single(struct page *page, const char *name, const char *help, double value)
{
	family(page, name, help);
	sample(page, NULL, value);
}

static double part_of(struct bw_count count, bool bytes)
{
	return (double)(bytes ? count.bytes : count.packets);
}

static void print_verdicts(struct page *page, const struct snapshot *snapshot, bool bytes)
{
	const struct totals *totals = &snapshot->totals;
	const struct {
		const char *verdict;
		const char *reason;
		struct bw_count count;
	} rows[] = {
		{ "drop", "listed", totals->listed },
		{ "drop", "banned", totals->banned },
		{ "drop", "approximate", totals->approximate },
		{ "drop", "limited", totals->limited },
		{ "pass", "clear", snapshot->counts->of[BW_CLEAR] },
		{ "pass", "cleared", totals->cleared },
		{ "pass", "allowed", totals->allowed },
		{ "pass", "counted", totals->counted },
		{ "pass", "not_ip", totals->not_ip },
		{ "pass", "cut_off", totals->cut_off },
	};

	family(page, bytes ? "bytes_total" : "packets_total", "Traffic, by verdict and reason.");
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		sample(page, LABELS("verdict", rows[i].verdict, "reason", rows[i].reason),
		       part_of(rows[i].count, bytes));
}

static void print_lists(struct page *page, const struct snapshot *snapshot)
{
	const struct bw_view *image = snapshot_image(snapshot);
	const struct bw_list_info *infos;
	const uint32_t count = view_lists(image, &infos);

	family(page, "list_entries", "Entries of each list in force.");
	for (uint32_t i = 0; i < count; i++)
		sample(page, LABELS("list", infos[i].name), (double)infos[i].entries);
	for (int bytes = 0; bytes < 2; bytes++) {
		family(page, bytes ? "list_bytes_total" : "list_packets_total",
		       "What each list dropped, or would have if it only counts.");
		for (uint32_t i = 0; i < count; i++)
			sample(page,
			       LABELS("list", infos[i].name, "mode", list_mode_name(infos[i].mode)),
			       part_of(counts_of_list(snapshot->counts, image, i + 1), bytes));
	}
}

static void print_limits(struct page *page, const struct snapshot *snapshot)
{
	const struct limiter *limiter = slots_limiter(&snapshot->slots);

	for (int bytes = 0; bytes < 2; bytes++) {
		family(page, bytes ? "limit_bytes_total" : "limit_packets_total",
		       "What each limit dropped, or would have if it only counts.");
		for (uint32_t i = 0; i < limiter_count(limiter); i++)
			sample(page,
			       LABELS("limit", limiter->limit[i].name, "mode",
				      limit_mode_name(&limiter->limit[i])),
			       part_of(limiter_hits(limiter, i, snapshot->counts->of), bytes));
	}
	family(page, "limit_bans", "Bans in force that each limit has made.");
	for (uint32_t i = 0; i < limiter_count(limiter); i++)
		sample(page, LABELS("limit", limiter->limit[i].name),
		       (double)limit_ban_count(limiter, i));
}

static void print_filters(struct page *page, const struct bw_view *image)
{
	const struct bw_header *header = bw_view_header(image);

	single(page, "generation", "The number of the load in force.",
	       header ? (double)header->generation : 0);
	if (header && header->bloom.words)
		single(page, "bloom_fill_ratio",
		       "The share of the Bloom filter's bits that are set.",
		       bloom_fill(image, &header->bloom).share);
	if (header && header->approx.kinds)
		single(page, "false_positive_ratio",
		       "The predicted share of innocent keys that the approximate filter blocks.",
		       approx_fill(image).rate);
}

static void print_instance(struct page *page, const struct snapshot *snapshot)
{
	print_verdicts(page, snapshot, false);
	print_verdicts(page, snapshot, true);
	print_lists(page, snapshot);
	print_limits(page, snapshot);
	print_filters(page, snapshot_image(snapshot));
	single(page, "live_bans", "Live bans in force.", snapshot->bans);
	single(page, "live_allowances", "Live allowances in force.", snapshot->live_allowances);
	single(page, "allowlist_entries", "Entries of the allowlist.", snapshot->allowlist_entries);
	single(page, "spared_addresses", "Addresses that this host needs, which no list blocks.",
	       snapshot->spared);
	single(page, "memory_bytes", "Kernel memory of all maps.", (double)snapshot->memory);
	single(page, "trial_remaining_seconds", "Time until a change on trial is undone, or 0.",
	       (double)snapshot->trial_left / BW_SECOND);
}

static void print_links(struct page *page, const struct survey *survey)
{
	const struct link_report *link;

	family(page, "interface_filtering",
	       "1 if an attached or configured interface filters with these lists.");
	vec_for_each(link, &survey->links)
		sample(page, LABELS("interface", link->name, "mode", link->mode ?: "none"),
		       !link->problem);
}

static void print_configured(struct page *page, const struct survey *survey)
{
	const struct config *config = &survey->config;
	AUTO_FREE struct list_health *health = must_calloc(config->lists.count, sizeof(*health));
	const struct config_list *lists = config->lists.items;

	for (size_t i = 0; i < config->lists.count; i++)
		health[i] = store_health(&lists[i]);
	single(page, "config_valid", "0 if the configuration file has a mistake.",
	       survey->config_is_valid);
	family(page, "list_in_force", "1 if a configured list is in force, in whatever version.");
	for (size_t i = 0; i < config->lists.count; i++)
		sample(page, LABELS("list", lists[i].name), survey_has_list(survey, &lists[i]));
	family(page, "list_age_seconds", "Time since a list's content last changed.");
	for (size_t i = 0; i < config->lists.count; i++)
		if (health[i].fresh)
			sample(page,
			       LABELS("list", lists[i].name, "kind", config_list_kind(&lists[i])),
			       (double)seconds_since(health[i].fresh));
	family(page, "list_checked_age_seconds", "Time since a feed's last good answer.");
	for (size_t i = 0; i < config->lists.count; i++)
		if (health[i].checked)
			sample(page, LABELS("list", lists[i].name),
			       (double)seconds_since(health[i].checked));
	family(page, "list_failure_timestamp_seconds",
	       "When a configured list last failed, or 0 if it has worked since.");
	for (size_t i = 0; i < config->lists.count; i++)
		sample(page, LABELS("list", lists[i].name), (double)health[i].failed);
}

void metrics_print(FILE *out, const struct snapshot *snapshot, const struct survey *survey)
{
	struct page page = { .out = out };

	single(&page, "healthy", "1 if `bloomwall status --check` passes.", !survey->gaps.count);
	single(&page, "page_timestamp_seconds", "When this page was written.", (double)time(NULL));
	single(&page, "loaded", "1 if the filter's maps are in the kernel.", !!snapshot);
	print_links(&page, survey);
	if (snapshot)
		print_instance(&page, snapshot);
	print_configured(&page, survey);
}

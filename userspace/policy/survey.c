// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/survey.h"

#include <stdarg.h>
#include <stdlib.h>

#include "bans/rescue.h"
#include "config/text.h"
#include "feeds/feed.h"
#include "feeds/store.h"
#include "generations/confirmed.h"
#include "host/spared.h"
#include "kernel/device.h"
#include "kernel/former.h"
#include "kernel/marks.h"
#include "kernel/publish.h"
#include "limits/image.h"
#include "lists/syntax.h"
#include "policy/allowed_hosts.h"
#include "policy/allowlist.h"
#include "policy/guard.h"
#include "policy/section.h"
#include "policy/trial.h"

#define RECONCILE "`bloomwall service reconcile` puts that right"
#define RELOAD "`bloomwall load` puts that right"

const char *gap_kind_name(enum gap_kind kind)
{
	static const char *const names[GAP_KINDS] = {
		[GAP_CONFIG] = "configuration",
		[GAP_UNLOADED] = "filter",
		[GAP_UNFINISHED] = "filter",
		[GAP_NO_INTERFACE] = "interface",
		[GAP_INTERFACE] = "interface",
		[GAP_UNSPARED] = "address",
		[GAP_LIST] = "list",
		[GAP_LIMIT] = "limit",
		[GAP_ALLOWLIST] = "allowlist",
		[GAP_DISK] = "disk",
		[GAP_MODULE] = "module",
	};

	return names[kind];
}

__attribute__((format(printf, 4, 5))) static void
survey_add(struct survey *survey, enum gap_kind kind, const char *subject, const char *format, ...)
{
	struct gap *gap = vec_push(&survey->gaps, struct gap);
	va_list arguments;

	gap->kind = kind;
	snprintf(gap->subject, sizeof(gap->subject), "%s", subject);
	va_start(arguments, format);
	gap->text = must_vprintf(format, arguments);
	va_end(arguments);
}

static int survey_links(struct survey *survey, const struct instance *instance, struct error *error)
{
	static const enum gap_kind kinds[] = { [LINK_FAULT_ABSENT] = GAP_NO_INTERFACE,
					       [LINK_FAULT_INTERFACE] = GAP_INTERFACE,
					       [LINK_FAULT_LIST] = GAP_LIST };
	const struct config *in_force = &survey->policy.generation.config;
	const struct config *config = in_force->text ? in_force : &survey->config;
	const struct link_wishes wishes = config_link_wishes(config);
	struct link_health health = { 0 };
	const int result = links_examine(instance, &wishes, &health, error);
	const struct link_fault *fault;

	vec_for_each(fault, &health.faults)
		survey_add(survey, kinds[fault->kind], fault->subject, "%s", fault->text);
	vec_append(&survey->links, health.links.items, health.links.count,
		   sizeof(struct link_report));
	survey->zones_are_stale = health.zones_are_stale;
	link_health_free(&health);
	return result;
}

/* A missing file is a gap only if the policy in force was loaded from one. */
static void survey_config(struct survey *survey, struct error *error)
{
	const char *in_force = survey->policy.generation.config.text;
	struct error reading = { 0 };
	const int result = config_try_read(&survey->config, &reading);

	if (result < 0)
		survey_add(survey, GAP_CONFIG, "", "%s", reading.cause);
	else if (in_force && result == CONFIG_ABSENT)
		survey_add(survey, GAP_CONFIG, "", "%s is gone", config_path());
	else if (in_force && !*survey->config.text)
		survey_add(survey, GAP_CONFIG, "", "%s has nothing in it", config_path());
	else
		survey->config_is_valid = true;
	if (!survey->config_is_valid) {
		config_free(&survey->config);
		config_from_text(&survey->config, in_force, error);
	}
}

/*
 * The timer also spares a host that only a limit could drop, but `status --check` does not report
 * it.
 */
static int survey_spared(struct survey *survey, enum survey_depth depth, struct error *error)
{
	AUTO_ALLOWANCES struct allowances needed = { 0 }, spared = { 0 }, missing = { 0 };
	const struct allowance *host;

	if (!survey->policy.view.base ||
	    (!survey->policy.generation.lists.count && !view_limits(&survey->policy.view).count))
		return 0;
	if (spared_find(&needed, error))
		return -1;
	allowances_read(&spared, &survey->policy.view, BW_ALLOW_SPARED);
	spared_missing(&survey->policy.view, &needed, &spared, &missing);
	vec_for_each(host, &missing.items)
		if (depth == SURVEY_HOST || image_holds_host(&survey->policy.view, &host->entry))
			survey_add(survey, GAP_UNSPARED, entry_format(&host->entry).text,
				   "it is %s, and is listed and not yet spared; " RECONCILE,
				   allowance_source(&missing, host));
	return 0;
}

static int survey_banned(struct survey *survey, struct error *error)
{
	AUTO_ALLOWANCES struct allowances cut_off = { 0 };
	const struct allowance *host;

	if (rescue_find(&cut_off, error))
		return -1;
	vec_for_each(host, &cut_off.items)
		survey_add(survey, GAP_UNSPARED, entry_format(&host->entry).text,
			   "it is %s, and is banned; " RECONCILE, allowance_source(&cut_off, host));
	return 0;
}

static const struct held_list *held_in_force(const struct survey *survey, const char *section)
{
	if (!survey->policy.view.base)
		return NULL;
	return held_lists_find_under(&survey->policy.generation.lists, section);
}

bool survey_has_list(const struct survey *survey, const struct config_list *source)
{
	const struct held_list *held = held_in_force(survey, source->name);

	return held && !(held->flags & HELD_BY_HAND);
}

static bool is_rolled_back(const struct survey *survey, const char *section)
{
	return held_lists_have(&survey->policy.generation.lists, section, HELD_ROLLED_BACK);
}

static const char *list_problem(struct survey *survey, const struct config_list *source)
{
	const struct held_list *held = held_in_force(survey, source->name);
	struct in_force *policy = &survey->policy;
	const bool is_feed = config_list_is_feed(source);

	if (policy->generation.by_hand || (held && held->flags & HELD_BY_HAND))
		return "it is not in force, as a load by hand took its place; " RELOAD;
	if (is_rolled_back(survey, source->name))
		return "it was rolled back, so nothing refreshes it; `bloomwall update NAME` or `bloomwall load` ends that";
	if (is_feed && !held && !feed_has(source, FEED_ACCEPTED))
		return "it has not been fetched yet; `bloomwall update` does that";
	if (is_feed && feed_is_expired(source, FEED_ACCEPTED))
		return "its content is older than its max-age";
	if (!held)
		return "it is not in force; " RELOAD;
	if (!shelf_has(&policy->shelf, held))
		return "its entries are no longer on record; " RELOAD;
	if (!section_is_current(source, &policy->generation.lists, &policy->shelf))
		return "it has changed since it was loaded; " RELOAD;
	return NULL;
}

static void survey_sections(struct survey *survey)
{
	const struct config_list *source;

	vec_for_each(source, &survey->config.lists) {
		const struct list_health health = store_health(source);
		const char *problem = health.failed ? health.failure : list_problem(survey, source);

		if (problem)
			survey_add(survey, GAP_LIST, source->name, "%s", problem);
	}
}

static void survey_limits(struct survey *survey)
{
	const struct in_force *policy = &survey->policy;
	AUTO_VEC struct vec in_force = generation_limits(&policy->generation);
	const struct limit *limit;

	vec_for_each(limit, &survey->config.limits) {
		const struct limit *namesake = limits_find(&in_force, limit->name);

		if (!policy->view.base || !namesake || !limit_equal(limit, namesake))
			survey_add(survey, GAP_LIMIT, limit->name,
				   "it is not in force as configured; " RELOAD);
	}
}

static bool is_configured(const struct config *config, const char *name)
{
	const struct config_list *section = config_section_of(config, name);

	return section && section->enabled;
}

/* The timers do not read the file, so an edit waits for the operator. */
static void survey_edits(struct survey *survey, size_t gaps_before)
{
	const struct generation *generation = &survey->policy.generation;
	const struct held_list *held;

	if (!survey->policy.view.base || !generation->config.text || !survey->config_is_valid)
		return;
	vec_for_each(held, &generation->lists)
		if (held_is_in_image(held) && !(held->flags & HELD_BY_HAND) &&
		    !is_configured(&survey->config, held->name))
			survey_add(
				survey, GAP_LIST, held->name,
				"it is in force, and no longer configured; `bloomwall update` removes it");
	if (!generation->by_hand && generation->approx.rate != survey->config.approximate)
		survey_add(survey, GAP_CONFIG, "",
			   "`approximate` has changed since the load; " RELOAD);
	if (config_is_declined(&survey->config, generation))
		survey_add(
			survey, GAP_CONFIG, "",
			"%s was tried and not confirmed, or was rolled back; mend it, or run `bloomwall load`",
			config_path());
	else if (survey->gaps.count == gaps_before &&
		 strcmp(survey->config.text, generation->config.text) != 0)
		survey_add(survey, GAP_CONFIG, "",
			   "%s has changed since it was loaded; `bloomwall update` applies it",
			   config_path());
}

static void survey_allowlist(struct survey *survey)
{
	AUTO_LISTS struct vec lists = { 0 };
	struct error reading = { 0 };
	const int unread = allowlist_read_files(&lists, &survey->config.allows, &reading);
	const struct list *list;
	uint64_t digest = 0;

	vec_for_each(list, &lists)
		digest += guard_describe(list).digest;
	if (is_rolled_back(survey, ALLOW_FILES))
		survey_add(survey, GAP_ALLOWLIST, "",
			   "it was rolled back, so nothing refreshes it; " RELOAD);
	else if (unread)
		survey_add(survey, GAP_ALLOWLIST, "", "%s", reading.cause);
	else if (!held_in_force(survey, ALLOW_FILES) ||
		 digest != held_lists_digest(&survey->policy.generation.lists, ALLOW_FILES))
		survey_add(survey, GAP_ALLOWLIST, "",
			   "the configured one is not in force; " RELOAD);
}

static void survey_former_allowlist(struct survey *survey)
{
	const struct held_list *held = held_in_force(survey, ALLOW_FILES);

	if (held && !(held->flags & HELD_BY_HAND))
		survey_add(survey, GAP_ALLOWLIST, "",
			   "it is still in force, although its `allow` keys are gone; " RELOAD);
}

static void survey_allowed_hosts(struct survey *survey)
{
	const char *const *name;
	struct mark failure;

	if (survey->config.allow_hosts.count && mark_read(MARK_LOOKUP, &failure)) {
		survey_add(survey, GAP_ALLOWLIST, "", "%s", failure.text);
		return;
	}
	vec_for_each(name, &survey->config.allow_hosts)
		if (!allowed_host_find(&survey->policy.generation.lists, *name))
			survey_add(survey, GAP_ALLOWLIST, *name,
				   "it has not been looked up yet; `bloomwall update` does that");
}

/* A list that was given by hand has no source to read again, so losing its entries is a gap. */
static void survey_lists_by_hand(struct survey *survey)
{
	const struct held_list *held;

	vec_for_each(held, &survey->policy.generation.lists)
		if (held->flags & HELD_BY_HAND && held->digest &&
		    (held->flags & HELD_LEFT_OUT || !shelf_has(&survey->policy.shelf, held)))
			survey_add(survey, GAP_LIST, held->name,
				   "its entries are no longer on record; load it again");
}

static void survey_disk(struct survey *survey)
{
	AUTO_VEC struct vec marks = { 0 };
	const struct mark *mark;

	if (survey->policy.is_lost)
		survey_add(survey, GAP_DISK, "",
			   "the record of the generation in force is lost; " RELOAD);
	else
		survey_lists_by_hand(survey);
	marks_read(MARK_LOST, &marks);
	marks_read(MARK_UNSAVED, &marks);
	vec_for_each(mark, &marks)
		survey_add(survey, GAP_DISK, "", "%s", mark->text);
}

static void survey_progress(struct survey *survey, const struct instance *instance)
{
	const struct in_force *policy = &survey->policy;

	survey->is_loaded = instance->state;
	if (!survey->is_loaded)
		survey_add(survey, GAP_UNLOADED, "", "nothing is loaded in %s", instance_pin_dir());
	else if (trial_is_overdue(instance))
		survey_add(survey, GAP_UNFINISHED, "",
			   "a --try has run out, and is not undone yet; " RECONCILE);
	else if (publish_is_unfinished(instance) ||
		 (!policy->on_trial && !policy->is_lost &&
		  policy->generation.number != confirmed_number() && policy->view.base))
		survey_add(survey, GAP_UNFINISHED, "", "a change was killed halfway; " RECONCILE);
	else if (former_is_pinned())
		survey_add(
			survey, GAP_UNFINISHED, "", "%s",
			former_is_attached() ?
				FORMER_IS_ATTACHED :
				"an upgrade is not finished; run the command again that began it");
	else if (!policy->view.base && policy->generation.number)
		survey_add(
			survey, GAP_UNLOADED, "",
			"the lists from before the reboot are not in force; `bloomwall service start` or a `load` puts that right");
}

int survey_take(struct survey *survey, enum survey_depth depth, struct error *error)
{
	AUTO_INSTANCE struct instance instance = { 0 };
	size_t gaps_before;

	if (instance_try_open(&instance, INSTANCE_READ, error) < 0 ||
	    in_force_open(&survey->policy, &instance, error))
		return -1;
	if (depth == SURVEY_ALL)
		survey_config(survey, error);
	survey_progress(survey, &instance);
	if (survey_links(survey, &instance, error))
		return -1;
	instance_close(&instance);
	if (survey_spared(survey, depth, error))
		return -1;
	if (depth == SURVEY_HOST)
		return 0;
	if (survey_banned(survey, error))
		return -1;
	gaps_before = survey->gaps.count;
	survey_sections(survey);
	survey_limits(survey);
	if (survey->config.allows.count)
		survey_allowlist(survey);
	else
		survey_former_allowlist(survey);
	survey_allowed_hosts(survey);
	survey_edits(survey, gaps_before);
	survey_disk(survey);
	if (device_is_foreign())
		survey_add(survey, GAP_MODULE, "", DEVICE_IS_FOREIGN);
	return 0;
}

void survey_free(struct survey *survey)
{
	struct gap *gap;

	vec_for_each(gap, &survey->gaps)
		free(gap->text);
	vec_free(&survey->gaps);
	vec_free(&survey->links);
	in_force_close(&survey->policy);
	config_free(&survey->config);
}

// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/survey.h"

#include <stdarg.h>
#include <stdlib.h>

#include "bans/rescue.h"
#include "base/message.h"
#include "feeds/feed.h"
#include "feeds/store.h"
#include "host/spared.h"
#include "kernel/device.h"
#include "kernel/marks.h"
#include "kernel/publish.h"
#include "lists/syntax.h"
#include "policy/allowlist.h"
#include "policy/last_good.h"
#include "policy/section.h"
#include "policy/trial.h"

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

static int survey_links(struct survey *survey, const struct instance *instance)
{
	static const enum gap_kind kinds[] = { [LINK_FAULT_ABSENT] = GAP_NO_INTERFACE,
					       [LINK_FAULT_INTERFACE] = GAP_INTERFACE,
					       [LINK_FAULT_LIST] = GAP_LIST };
	const struct link_wishes wishes = { &survey->config.interfaces, survey->config.mode };
	struct link_health health = { 0 };
	const int result = links_examine(instance, &wishes, &health);
	const struct link_fault *fault;

	vec_for_each(fault, &health.faults)
		survey_add(survey, kinds[fault->kind], fault->subject, "%s", fault->text);
	vec_append(&survey->links, health.links.items, health.links.count,
		   sizeof(struct link_report));
	survey->zones_are_stale = health.zones_are_stale;
	link_health_free(&health);
	return result;
}

/* A host that is run by hand needs no file. One that has loaded from a file misses it. */
static void survey_config(struct survey *survey)
{
	const bool was_muted = say_mute(true);
	const int result = config_try_read(&survey->config);

	say_mute(was_muted);
	survey->config_is_valid = result >= 0;
	if (result < 0)
		survey_add(survey, GAP_CONFIG, "", "%s", last_message());
	if (result && !last_good_config(&survey->config) && result == CONFIG_ABSENT) {
		survey->config_is_valid = false;
		survey_add(survey, GAP_CONFIG, "", "%s is gone", config_path());
	}
}

static int survey_spared(struct survey *survey)
{
	AUTO_ALLOWANCES struct allowances needed = { 0 }, spared = { 0 }, missing = { 0 };
	const struct allowance *host;

	if (!survey->policy.manifest.lists.count)
		return 0;
	if (spared_find(&needed))
		return -1;
	allowances_read(&spared, &survey->policy.view, BW_ALLOW_SPARED);
	spared_missing(&survey->policy.view, &needed, &spared, &missing);
	vec_for_each(host, &missing.items)
		survey_add(survey, GAP_UNSPARED, entry_format(&host->entry).text,
			   "it is %s, and is listed and not yet spared; " RECONCILE,
			   allowance_source(&missing, host));
	return 0;
}

static int survey_banned(struct survey *survey)
{
	AUTO_ALLOWANCES struct allowances cut_off = { 0 };
	const struct allowance *host;

	if (rescue_find(&cut_off))
		return -1;
	vec_for_each(host, &cut_off.items)
		survey_add(survey, GAP_UNSPARED, entry_format(&host->entry).text,
			   "it is %s, and is banned; " RECONCILE, allowance_source(&cut_off, host));
	return 0;
}

bool survey_has_list(const struct survey *survey, const struct config_list *source)
{
	const struct list_facts *facts =
		manifest_find_under(&survey->policy.manifest, source->name);

	return facts && in_force_is_configured(&survey->policy) && !(facts->flags & FACTS_BY_HAND);
}

static const char *list_problem(const struct survey *survey, const struct config_list *source)
{
	const struct list_facts *facts =
		manifest_find_under(&survey->policy.manifest, source->name);
	const bool is_feed = config_list_is_feed(source);

	if (is_feed && !facts && !feed_has(source, FEED_ACCEPTED))
		return "it has not been fetched yet; `bloomwall update` does that";
	if (is_feed && feed_is_expired(source, FEED_ACCEPTED))
		return "its content is older than its max-age";
	if (in_force_is_by_hand(&survey->policy) || (facts && facts->flags & FACTS_BY_HAND))
		return "it is not in force, as a load by hand took its place; " RELOAD;
	if (!facts)
		return "it is not in force; " RELOAD;
	if (facts->inputs != section_inputs(source))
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

static bool is_configured(const struct config *config, const char *name)
{
	const struct config_list *source;

	vec_for_each(source, &config->lists)
		if (name_is_under(name, source->name))
			return true;
	return false;
}

static void survey_leftovers(struct survey *survey)
{
	const struct manifest *manifest = &survey->policy.manifest;
	const struct list_facts *facts;

	vec_for_each(facts, &manifest->lists)
		if (!(facts->flags & (FACTS_BY_HAND | FACTS_LEFT_OUT)) &&
		    !is_configured(&survey->config, facts->name))
			survey_add(
				survey, GAP_LIST, facts->name,
				"it is in force, and no longer configured; `bloomwall update` removes it");
	if (manifest->head.approx_rate != survey->config.approximate)
		survey_add(survey, GAP_CONFIG, "",
			   "`approximate` has changed since the load; " RELOAD);
}

static void survey_allowlist(struct survey *survey)
{
	AUTO_ALLOWANCES struct allowances wanted = { 0 }, own = { 0 }, joined = { 0 };
	const bool was_muted = say_mute(true);
	const int unread = allowlist_read_configured(&wanted, &survey->config);

	say_mute(was_muted);
	allowlist_of_image(&survey->policy.view, &survey->policy.manifest, &own, &joined);
	if (unread)
		survey_add(survey, GAP_ALLOWLIST, "", "%s", last_message());
	else if (!allowances_equal(&wanted, &own))
		survey_add(survey, GAP_ALLOWLIST, "",
			   "the configured one is not in force; " RELOAD);
}

static void survey_disk(struct survey *survey)
{
	AUTO_VEC struct vec marks = { 0 };
	const struct mark *mark;

	marks_read(MARK_UNSAVED, &marks);
	vec_for_each(mark, &marks)
		survey_add(survey, GAP_DISK, "", "%s", mark->text);
}

int survey_take(struct survey *survey, enum survey_depth depth)
{
	AUTO_INSTANCE struct instance instance = { 0 };

	survey_config(survey);
	if (instance_try_open(&instance, INSTANCE_READ) < 0 ||
	    in_force_open(&survey->policy, &instance))
		return -1;
	survey->is_loaded = instance.state;
	if (!survey->is_loaded)
		survey_add(survey, GAP_UNLOADED, "", "nothing is loaded in %s", instance_pin_dir());
	else if (trial_time_left(&instance) == 1)
		survey_add(survey, GAP_UNFINISHED, "",
			   "a --try has run out, and is not undone yet; " RECONCILE);
	else if (publish_is_unfinished(&instance))
		survey_add(survey, GAP_UNFINISHED, "", "a change was killed halfway; " RECONCILE);
	if (survey_links(survey, &instance))
		return -1;
	instance_close(&instance);
	if (survey_spared(survey))
		return -1;
	if (depth == SURVEY_HOST)
		return 0;
	if (survey_banned(survey))
		return -1;
	survey_sections(survey);
	if (in_force_is_configured(&survey->policy))
		survey_leftovers(survey);
	if (survey->config.allows.count)
		survey_allowlist(survey);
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

// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* `load` and `attach`. */
#include "cli/commands.h"
#include "cli/outcome.h"
#include "cli/shared_options.h"
#include "cli/sources.h"
#include "policy/reconcile.h"
#include "report/summary.h"
#include "report/terminal.h"
#include "upgrade/upgrade.h"

static int load_given(struct change *change)
{
	if (load_change(change, &terminal))
		return -1;
	summary_of_change(change);
	return 0;
}

/*
 * Attaches the interfaces of a configuration on trial now, as the timer might do that only after
 * the trial has ended.
 */
static int try_interfaces(const struct change *change)
{
	const struct config *old = &change->old.generation.config;
	AUTO_VEC struct vec links = { 0 };
	const struct link *link;

	if (!change->request.trial || change->request.dry_run || !old->interfaces.count ||
	    links_read(&change->instance, &links, &terminal))
		return 0;
	vec_for_each(link, &links)
		if (link_is_attached(link))
			return reconcile(&(struct reconciling){ .network_is_set_up = true },
					 &terminal);
	return 0;
}

static int load_configured(struct change *change)
{
	AUTO_CONFIG struct config config = { 0 };
	AUTO_CONFIGURED struct configured configured = { .config = &config,
							 .refresh.occasion = OCCASION_LOAD };

	if (config_try_read(&config, &terminal) < 0)
		return -1;
	if (config.lists.count || config.limits.count) {
		const int result = configured_change(&configured, change, &terminal);

		if (summary_of_refresh(&configured.refresh, change, result))
			return -1;
		return try_interfaces(change);
	}
	if (change->request.allowlist)
		return load_given(change);
	return error_fail(&terminal, "name at least one LIST, or enable one in %s", config_path());
}

static int load(struct sources *sources, struct change *change)
{
	AUTO_IN_FORCE struct in_force policy = { 0 };
	AUTO_CONFIG struct config file = { 0 };

	if (change->request.only) {
		if (in_force_read(&policy, &terminal))
			return -1;
		/* A mistake in the file must not stop a script that only feeds its own list. */
		if (config_try_read(&file, &(struct error){ 0 }))
			config_free(&file);
	}
	sources->in_force = &policy.generation.config;
	sources->in_file = &file;
	if (sources_read(sources, &change->request))
		return -1;
	if (!sources_any(sources) && !change->request.interface)
		return load_configured(change);
	return load_given(change);
}

/* Which parts of the policy this command replaces whole. A plain `load` replaces the lists. */
static unsigned int parts_given(const struct sources *sources, const struct load_request *request)
{
	const bool gives_allowlist = sources->given.global.allows.count;
	unsigned int parts = gives_allowlist ? PART_ALLOWLIST : 0;

	if (sources_any(sources) ? !request->only : !request->interface && !gives_allowlist)
		parts |= PART_LISTS;
	return parts;
}

static int run(struct sources *sources, struct change *change)
{
	const unsigned int gives = parts_given(sources, &change->request);
	const bool dry_run = change->request.dry_run;
	int result;

	if (change->request.only && !sources_any(sources))
		usage_fail("--only needs a LIST, such as NAME=FILE");
	result = dry_run ? 0 : upgrade_begin(gives, &terminal);
	if (!result)
		result = load(sources, change);
	if (!result && !dry_run)
		result = upgrade_finish(gives, &change->changed, &terminal);
	if (!result && !dry_run && change->request.interface)
		result = reconcile_zones(&terminal);
	sources_free(sources);
	return outcome_finish(change->changed, result);
}

static void options_of_load(struct sources *sources, struct load_request *request)
{
	option_flag(
		"only", &request->only,
		"Replace or add these lists, and keep the others; a configured list keeps its settings");
	options_sources(sources);
	options_change(request);
}

int command_load(int argc, char **argv)
{
	static const char doc[] =
		"Replace the whole set of lists, atomically. With no LIST, load those of the configuration file.\v"
		"A LIST is a file, a directory of files, - for stdin, or NAME=FILE. A filter file from `bloomwall build` stands alone.\n\n"
		"Example:\n  bloomwall load --allow office.txt --try 60s ipsum.txt spamhaus-drop.txt";
	AUTO_CHANGE struct change change = { 0 };
	struct sources sources = { 0 };
	struct operands lists;

	options_of_load(&sources, &change.request);
	lists = options_parse(argc, argv, "[LIST...]", doc);
	sources_take(&sources, lists.at, lists.count);
	return run(&sources, &change);
}

int command_attach(int argc, char **argv)
{
	static const char doc[] =
		"Filter what arrives on an interface, loading the lists first if any are given. All interfaces share one set of lists.\v"
		"Example:\n  bloomwall attach eth0 ipsum.txt spamhaus-drop.txt";
	AUTO_CHANGE struct change change = { 0 };
	struct sources sources = { 0 };
	const char *mode = NULL;
	struct operands words;

	option_text("mode", "MODE", &mode, "Insist on " LINK_MODE_NAMES " mode");
	options_of_load(&sources, &change.request);
	words = options_parse(argc, argv, "IFACE [LIST...]", doc);
	change.request.mode = link_mode_named(mode ?: "");
	if (mode && !change.request.mode)
		usage_fail("--mode is " LINK_MODE_NAMES);
	if (!words.count)
		usage_fail("name the interface to filter");
	change.request.interface = words.at[0];
	sources_take(&sources, words.at + 1, words.count - 1);
	return run(&sources, &change);
}

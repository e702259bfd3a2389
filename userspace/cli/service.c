// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The steps that the systemd units run. Each does all that it can, and fails if any part did. */
#include "bans/saved_bans.h"
#include "base/message.h"
#include "cli/commands.h"
#include "cli/outcome.h"
#include "cli/usage.h"
#include "host/spared.h"
#include "links/attach.h"
#include "policy/last_good.h"
#include "policy/reconcile.h"
#include "policy/takeover.h"
#include "links/wanted.h"
#include "report/summary.h"

static int sync_bans(enum instance_access access)
{
	AUTO_INSTANCE struct instance instance = { 0 };
	const int opened = instance_try_open(&instance, access);

	if (opened)
		return opened == INSTANCE_ABSENT ? 0 : -1;
	return saved_bans_sync(&instance);
}

static bool network_is_up(void)
{
	AUTO_ALLOWANCES struct allowances found = { 0 };

	return spared_find(&found) || spared_has_own_address(&found);
}

static int load_lists(struct reconciling *how, const struct config *config)
{
	AUTO_CONFIGURED struct configured configured = { .config = config,
							 .occasion = OCCASION_START };
	AUTO_CHANGE struct change change = { .request.at_boot = how->at_boot };
	const int result = configured_change(&configured, &change);

	how->changed |= change.changed;
	return summary_of_configured(&configured, &change, result);
}

/* Allowances and lists come before the first packet is filtered. */
static int start(struct reconciling *how)
{
	AUTO_SURVEY struct survey survey = { 0 };
	AUTO_CONFIG struct config config = { 0 };
	const int unread = config_read(&config);
	int result = sync_bans(INSTANCE_CREATE) | unread;
	const char *stays;

	wanted_links_set_stopped(false);
	wanted_links_forget_detached();
	if (survey_take(&survey, SURVEY_HOST))
		return -1;
	how->at_boot = !survey.policy.view.base;
	how->needs_interfaces = how->network_is_set_up = network_is_up();
	if (unread && survey.config.text)
		say("using the last configuration that worked");
	else if (!unread && !tried_matches(&config))
		last_good_save_config(&config);
	stays = configured_must_wait(&survey.policy);
	if (stays)
		say("%s", stays);
	else if (!unread || survey.config.text)
		result |= load_lists(how, &survey.config);
	if (!unread && !config.interfaces.count && !survey.links.count)
		say("no packets are filtered, as %s names no interfaces", config_path());
	how->renews_programs = true;
	return reconcile(how) | result;
}

/* The addresses that were remembered from the last boot now give way to the real ones. */
static int online(struct reconciling *how)
{
	AUTO_INSTANCE struct instance instance = { 0 };
	int result;

	if (instance_open(&instance, INSTANCE_READ))
		return -1;
	instance_close(&instance);
	how->needs_interfaces = how->network_is_set_up = true;
	result = reconcile_step(how, &(struct load_request){ 0 });
	return reconcile(how) | result;
}

static int save(struct reconciling *how)
{
	int result;

	how->network_is_set_up = network_is_up();
	result = reconcile(how);
	return sync_bans(INSTANCE_WRITE) | result;
}

static int stop(struct reconciling *how)
{
	AUTO_INSTANCE struct instance instance = { 0 };
	AUTO_VEC struct vec links = { 0 };
	const int saved = sync_bans(INSTANCE_WRITE);
	const struct link *link;

	if (instance_try_open(&instance, INSTANCE_WRITE) < 0 || links_read(&instance, &links))
		return -1;
	wanted_links_set_stopped(true);
	vec_for_each(link, &links)
		how->changed |= link->owner == OWNER_US;
	return links_detach(&instance, &links) | saved;
}

int command_service(int argc, char **argv)
{
	static const struct {
		const char *name;
		int (*run)(struct reconciling *how);
	} steps[] = {
		{ "start", start }, { "online", online }, { "reconcile", reconcile },
		{ "save", save },   { "stop", stop },
	};
	const struct usage usage = {
		.arguments = "start|online|reconcile|save|stop",
		.doc = "Run one step of the service, as the systemd units do.\v"
		       "  start      Restore the bans, load the local copies, and attach with no gap\n"
		       "  online     Work the spared addresses out afresh, and reconcile\n"
		       "  reconcile  Attach to new interfaces, and spare new gateways and resolvers\n"
		       "  save       Reconcile, and write the live bans and allowances to disk\n"
		       "  stop       Save, and detach everywhere\n\n"
		       "Example:\n  bloomwall service start",
		.changes = true,
	};
	const int first = usage_parse(&usage, argc, argv);
	struct reconciling how = { 0 };

	for (size_t i = 0; first == argc - 1 && i < ARRAY_SIZE(steps); i++) {
		if (!strcmp(argv[first], steps[i].name)) {
			const bool takes_over = steps[i].run == start || steps[i].run == stop;
			const int took_over = takes_over ? takeover_run() : 0;
			const int result = took_over < 0 ? -1 : steps[i].run(&how);

			return outcome_finish(how.changed || took_over > 0, result);
		}
	}
	say("name one step: start, online, reconcile, save or stop");
	return EXIT_ERROR;
}

// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "config/config_keys.h"

#include "base/text.h"
#include "base/units.h"
#include "image/sizing.h"
#include "lists/syntax.h"

#define TIMEOUT_MAX (3600 * BW_SECOND)
#define SIZE_MAX_BYTES (16ULL << 30)

enum key {
	KEY_INTERFACES,
	KEY_ALLOW,
	KEY_MODE,
	KEY_APPROXIMATE,
	/* The rest belong to a list, and those from KEY_CA_FILE on to a feed. */
	KEY_FILE,
	KEY_URL,
	KEY_ENABLED,
	KEY_INBOUND,
	KEY_COUNT_ONLY,
	KEY_BOGONS,
	KEY_PORTS,
	KEY_COLUMN,
	KEY_SET,
	KEY_TEXT,
	KEY_CA_FILE,
	KEY_TIMEOUT,
	KEY_MAX_SIZE,
	KEYS,
};

static const char *const key_names[KEYS] = {
	[KEY_INTERFACES] = "interfaces",
	[KEY_ALLOW] = "allow",
	[KEY_MODE] = "mode",
	[KEY_APPROXIMATE] = "approximate",
	[KEY_FILE] = "file",
	[KEY_URL] = "url",
	[KEY_ENABLED] = "enabled",
	[KEY_INBOUND] = "inbound",
	[KEY_COUNT_ONLY] = "count-only",
	[KEY_BOGONS] = "bogons",
	[KEY_PORTS] = "ports",
	[KEY_COLUMN] = "column",
	[KEY_SET] = "set",
	[KEY_TEXT] = "text",
	[KEY_CA_FILE] = "ca-file",
	[KEY_TIMEOUT] = "timeout",
	[KEY_MAX_SIZE] = "max-size",
};

static const char *parse_flag(const char *value, bool *flag)
{
	static const char *const words[] = { "no", "yes", "false", "true", "off", "on", "0", "1" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (!strcasecmp(value, words[i])) {
			*flag = i % 2;
			return NULL;
		}
	}
	return "write yes or no";
}

static const char *parse_mode_flag(const char *value, uint32_t *mode, enum bw_mode bit)
{
	bool flag = false;
	const char *problem = parse_flag(value, &flag);

	*mode |= flag ? bit : 0;
	return problem;
}

/* The service and the operator run in different directories. */
static const char *parse_path(const char *value, const char **path)
{
	*path = value;
	return *value == '/' ? NULL : "write a local path that starts with /";
}

static const char *parse_url(const char *value, const char **url)
{
	*url = value;
	if (strncasecmp(value, "https://", strlen("https://")) != 0 &&
	    strncasecmp(value, "http://", strlen("http://")) != 0)
		return "it must start with https:// or http://";
	if (strchr(value, ' ') || !text_is_printable(value, strlen(value)))
		return "write spaces and control characters as %20 and the like";
	return NULL;
}

static const char *parse_interfaces(char *value, struct vec *interfaces)
{
	for (const char *name; (name = strsep(&value, " \t,"));) {
		if (strlen(name) >= IF_NAMESIZE)
			return "an interface's name is at most 15 bytes";
		if (*name)
			*vec_push(interfaces, const char *) = name;
	}
	return NULL;
}

static const char *parse_link_mode(const char *value, enum link_mode *mode)
{
	for (*mode = MODE_NATIVE; *mode <= MODE_GENERIC; ++*mode)
		if (!strcmp(value, link_mode_name(*mode)))
			return NULL;
	return "write native or generic, or leave it out for the best that works";
}

static const char *set_global(struct config *config, enum key key, char *value)
{
	switch (key) {
	case KEY_INTERFACES:
		return parse_interfaces(value, &config->interfaces);
	case KEY_ALLOW:
		return parse_path(value, vec_push(&config->allows, const char *));
	case KEY_MODE:
		return parse_link_mode(value, &config->mode);
	default:
		if (!share_parse(value, RATE_LOWEST, RATE_HIGHEST, &config->approximate))
			return "write a rate from 1e-9 to 0.1, or leave it out for exact answers";
		return NULL;
	}
}

static const char *set_in_list(struct config_list *list, enum key key, const char *value)
{
	switch (key) {
	case KEY_FILE:
		return parse_path(value, &list->file);
	case KEY_URL:
		return parse_url(value, &list->url);
	case KEY_ENABLED:
		return parse_flag(value, &list->enabled);
	case KEY_INBOUND:
		return parse_mode_flag(value, &list->options.mode, BW_MODE_INBOUND);
	case KEY_COUNT_ONLY:
		return parse_mode_flag(value, &list->options.mode, BW_MODE_COUNT);
	case KEY_BOGONS:
		return parse_flag(value, &list->options.bogons);
	case KEY_PORTS:
		return ports_parse(value, &list->options);
	case KEY_COLUMN:
		list->read.column = value;
		return NULL;
	case KEY_SET:
		list->read.set = value;
		return NULL;
	case KEY_TEXT:
		return parse_flag(value, &list->read.text);
	case KEY_CA_FILE:
		return parse_path(value, &list->ca_file);
	case KEY_TIMEOUT:
		if (!duration_parse(value, &list->timeout) || list->timeout > TIMEOUT_MAX)
			return "write a duration of at most 1h, such as 30s or 5m";
		return NULL;
	default:
		if (!bytes_parse(value, &list->max_bytes) || list->max_bytes > SIZE_MAX_BYTES)
			return "write a size of at most 16G, such as 500K or 64M";
		return NULL;
	}
}

const char *config_set(struct config *config, struct config_list *list, uint32_t *seen,
		       const char *name, char *value)
{
	enum key key = 0;

	while (key < KEYS && strcmp(name, key_names[key]) != 0)
		key++;
	if (key == KEYS)
		return list ? "unknown key; a list takes file, url, enabled, inbound, count-only, bogons, ports, column, set, text, ca-file, timeout and max-size" :
			      "unknown key; before the first list come interfaces, allow, mode and approximate";
	if (list && key < KEY_FILE)
		return "move this key above the first [list NAME]";
	if (!list && key >= KEY_FILE)
		return "put this key under a [list NAME]";
	if (!*value)
		return "give it a value, or remove the line";
	if (*seen & 1U << key && key != KEY_INTERFACES && key != KEY_ALLOW)
		return "this key is set twice";
	*seen |= 1U << key;
	return list ? set_in_list(list, key, value) : set_global(config, key, value);
}

const char *config_check_list(const struct config_list *list, uint32_t seen)
{
	if (!list->file == !list->url)
		return "give it either a file or a url";
	if (list->file && seen >> KEY_CA_FILE)
		return "ca-file, timeout and max-size apply only to a url";
	return NULL;
}

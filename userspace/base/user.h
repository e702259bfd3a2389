/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Who runs this command, for the history. */
#pragma once

#define USER_NAME_MAX 32

/* Whoever called sudo, else whoever logged in, else the process's user. One word of ASCII. */
const char *user_name(void);

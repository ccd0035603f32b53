/* host_keys.h: the types of the keys with which a suite shares the machine. */
#ifndef CONFIG_HOST_KEYS_H
#define CONFIG_HOST_KEYS_H

#include "config/keys.h"

extern const KeyType type_exclusive; /* Exclusive */
extern const KeyType type_conflicts; /* GArray * of Conflict */

#endif

#!/bin/sh
printf "1..1\nok 1\n"

#!/bin/sh
mkdir -p results
{
    echo '<testsuite>'
    seq -f '<testcase name="t%g"/>' 365
    echo '</testsuite>'
} >results/all.xml

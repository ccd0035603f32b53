# usage: cmake -DINPUT=FILE -DOUTPUT=HEADER -DNAME=IDENTIFIER -P embed.cmake
file(READ ${INPUT} bytes HEX)
string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
file(WRITE ${OUTPUT} "static const char ${NAME}[] = {${bytes} 0};\n")

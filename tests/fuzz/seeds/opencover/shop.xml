<?xml version="1.0"?>
<CoverageSession><Modules>
  <Module skippedDueTo="Filter"><Classes/></Module>
  <Module>
    <Files><File uid="7" fullPath="C:\shop\src\cart.c"/></Files>
    <Classes><Class><Methods><Method>
      <FileRef uid="7"/>
      <SequencePoints>
        <SequencePoint vc="3" sl="1" el="1" fileid="7"/>
        <SequencePoint vc="3" sl="2" el="4"/>
        <SequencePoint vc="0" sl="4" el="4" fileid="7"/>
        <SequencePoint vc="3" sl="16707566" el="16707566" fileid="7"/>
      </SequencePoints>
      <BranchPoints>
        <BranchPoint vc="3" offset="7" path="0" sl="2" fileid="7"/>
        <BranchPoint vc="0" offset="7" path="1" sl="2" fileid="7"/>
      </BranchPoints>
      <MethodPoint vc="3" sl="9" fileid="7"/>
    </Method></Methods></Class></Classes>
  </Module>
</Modules></CoverageSession>
